// What the phases of a device link work with. No phase leaves a result here.
#pragma once

#include "device/Request.h"
#include "device/schedule/Cache.h"
#include "device/schedule/Workers.h"

namespace offlink::device {

struct Tools {
  const LinkOptions &options;
  const Services &services;
  Cache &cache;
  Workers &workers;
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
};

} // namespace offlink::device
