#include "wrapper/Trace.h"

#include "common/Files.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace offlink::wrapper {
namespace {

/// LLVM wrote the document, so it has the expected form.
json::Object parseTrace(StringRef document) {
  return std::move(*cantFail(json::parse(document)).getAsObject());
}

int64_t startOf(const json::Object &trace) { return *trace.getInteger("beginningOfTime"); }

} // namespace

Error writeTrace(StringRef path, ArrayRef<std::string> workerTraces) {
  SmallString<0> own;
  raw_svector_ostream out(own);
  timeTraceProfilerWrite(out);
  json::Object joined = parseTrace(own);
  for (StringRef document : workerTraces) {
    json::Object trace = parseTrace(document);
    for (json::Value &event : *trace.getArray("traceEvents")) {
      json::Value &time = (*event.getAsObject())["ts"];
      time = *time.getAsInteger() + startOf(trace) - startOf(joined);
      joined.getArray("traceEvents")->push_back(std::move(event));
    }
  }
  return writeFile(path, formatv("{0}", json::Value(std::move(joined))).str());
}

} // namespace offlink::wrapper
