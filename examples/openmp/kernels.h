#pragma once

/// y = a * x + y
void saxpy(float a, const float *x, float *y, int count);
double sum(const float *values, int count);
