#include "runtime-stubs/gpu/Target.h"

#include "runtime-stubs/gpu/Gpu.h"
#include "runtime-stubs/gpu/LoadedImages.h"

#include "llvm/ADT/StringExtras.h"

#include <cstdlib>
#include <functional>

using namespace llvm;

namespace offlink::stubs {
namespace {

struct Device {
  Processor processor;
  bool xnack;

  bool runsAny(ArrayRef<TargetId> images) const {
    return any_of(images, [&](const TargetId &image) { return image.suits(processor, xnack); });
  }
};

/// In order of preference: ECC is on and XNACK is off, as cards are delivered.
std::vector<Device> listDevices(StringRef name, std::optional<bool> xnack) {
  std::vector<Device> devices;
  for (const Processor &processor : processors) {
    if (!name.empty() && name != processor.name)
      continue;
    if (processor.isRdna) {
      devices.push_back({processor, false});
      continue;
    }
    for (bool hasSramEcc : {true, false})
      for (bool hasXnack : {false, true})
        if (xnack != !hasXnack)
          devices.emplace_back(Device{processor, hasXnack}).processor.hasSramEcc = hasSramEcc;
  }
  return devices;
}

/// Each file narrows the choice, unless that would leave nothing. So the program's own images
/// count before those of its libraries.
Device chooseDevice(ArrayRef<std::vector<TargetId>> files, std::optional<bool> xnack) {
  StringRef name = std::getenv("OFFLINK_RUN_GPU");
  std::vector<Device> devices = listDevices(name, xnack);
  if (devices.empty())
    stopProgram("the interpreter cannot imitate '" + name + "'");
  auto narrow = [&](auto suits) {
    if (any_of(devices, suits))
      erase_if(devices, std::not_fn(suits));
  };
  for (const std::vector<TargetId> &images : files) {
    narrow([&](const Device &device) { return device.runsAny(images); });
    // If HSA_XNACK rules them all out, the message is clearer with the right processor.
    narrow([&](const Device &device) {
      return device.runsAny(images) || Device{device.processor, !device.xnack}.runsAny(images);
    });
  }
  return devices.front();
}

std::vector<TargetId> flatten(ArrayRef<std::vector<TargetId>> files) {
  std::vector<TargetId> all;
  for (const std::vector<TargetId> &images : files)
    append_range(all, images);
  return all;
}

} // namespace

Target::Target() {
  to_integer(StringRef(std::getenv("OFFLINK_RUN_COMPUTE_UNITS")), computeUnits, 10);
  StringRef setting = std::getenv("HSA_XNACK");
  std::vector<std::vector<TargetId>> files = findLoadedImages();
  Device device =
      chooseDevice(files, setting.empty() ? std::nullopt : std::optional(setting == "1"));
  processor = device.processor;
  xnack = device.xnack;
  images = flatten(files);
}

const Processor &Target::settle(ArrayRef<TargetId> offered) const {
  std::call_once(settled, [&] {
    if (!images.empty())
      return;
    std::vector<std::vector<TargetId>> files = findLoadedImages();
    files.push_back(offered.vec());
    processor = chooseDevice(files, xnack).processor;
    images = flatten(files);
  });
  return processor;
}

TargetId Target::id() const {
  if (settle().isRdna)
    return {model->name};
  return {model->name, model->hasSramEcc, xnack};
}

std::vector<TargetId> Target::allIds() const {
  std::vector<TargetId> ids = {id()};
  // HIP 5 refuses a device that has two.
  if (any_of(images, [&](const TargetId &image) { return image.isGeneric() && runs(image); }))
    ids.emplace_back(id()).processor = model->genericName;
  return ids;
}

std::string Target::productName() const {
  return std::string("offlink ") + settle().name + " interpreter";
}

std::string Target::explainMismatch(ArrayRef<TargetId> offered) const {
  std::string text = id().text();
  for (const Device &device : listDevices("", std::nullopt)) {
    if (!device.runsAny(offered))
      continue;
    if (StringRef(device.processor.name) != model->name)
      return text + " (--gpu " + device.processor.name + " selects one that it is built for)";
    if (device.xnack != xnack)
      return text + (xnack ? " (HSA_XNACK=0 selects xnack-)" : " (HSA_XNACK=1 selects xnack+)");
  }
  auto names = map_range(processors, [](const Processor &known) { return StringRef(known.name); });
  return text + " (the interpreter has " + join(names, ", ") + ")";
}

void Target::requireAnImage() const {
  if (Device device = {settle(), xnack}; images.empty() || device.runsAny(images))
    return;
  std::vector<std::string> names;
  for (const TargetId &image : images)
    if (!is_contained(names, image.text()))
      names.push_back(image.text());
  stopProgram("the program has no image for " + explainMismatch(images) + "; it is built for " +
              join(names, ", "));
}

} // namespace offlink::stubs
