#include "wrapper/CompileStep.h"
#include "common/Errors.h"
#include "common/abi/CompileStep.h"
#include "common/format/FinishedImage.h"
#include "device/DeviceLink.h"

using namespace llvm;

namespace offlink::wrapper {

Expected<std::vector<device::Image>> linkForCompiler(ArrayRef<device::ImageRequest> requests,
                                                     const device::LinkOptions &options,
                                                     device::Services services) {
  if (device::llvmPrintsItself(requests))
    return failure("an LLVM flag asks for output");
  std::string warnings, otherMessage;
  services.warn = [&](StringRef message) { otherMessage = message; };
  services.takeDiagnostic = [&](StringRef text, StringRef function, bool isWarning) {
    if (isWarning && !function.empty())
      warnings += (function + Twine(compile_step::messageSeparator) + text + "\n").str();
    else
      otherMessage = text;
  };
  auto images = device::linkImages(requests, options, services);
  if (images && !otherMessage.empty())
    return failure(otherMessage);
  outs() << warnings;
  return images;
}

bool isFinished(const device::ImageRequest &request) {
  return !request.inputs.empty() &&
         all_of(drop_begin(request.inputs), std::mem_fn(&device::Input::lazy)) &&
         holdsFinishedImage(request.inputs.front().contents.getBuffer());
}

Expected<std::vector<device::Image>> takeFinishedImages(ArrayRef<device::ImageRequest> requests,
                                                        const device::LinkOptions &options,
                                                        const device::Services &services) {
  std::vector<device::Image> images;
  for (const device::ImageRequest &request : requests) {
    if (!isFinished(request)) {
      auto linked = device::linkImages(request, options, services);
      if (!linked)
        return linked.takeError();
      images.push_back(std::move(linked->front()));
      continue;
    }
    const device::Input &input = request.inputs.front();
    Expected<std::string> image = takeFinishedImage(input.contents.getBuffer());
    if (!image)
      return createFileError(input.origin, image.takeError());
    images.push_back({MemoryBuffer::getMemBufferCopy(*image)});
  }
  return images;
}

} // namespace offlink::wrapper
