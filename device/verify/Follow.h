// Summarises one function by following its registers' values through its control flow.
#pragma once

#include "device/verify/AddressSites.h"
#include "device/verify/Decoder.h"
#include "device/verify/FunctionSummary.h"

namespace offlink::device::verify {

FunctionSummary followFunction(const FunctionCode &code, Decoder &decoder);

} // namespace offlink::device::verify
