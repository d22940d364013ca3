#include "device/schedule/Workers.h"
#include "common/Errors.h"
#include "device/compile/LlvmOptions.h"

#include "llvm/Support/CommandLine.h"

#include <csignal>
#include <gtest/gtest.h>

using namespace llvm;

namespace offlink::device {
namespace {

TEST(Workers, GoOnAfterACrashAndSkipWhatDependsOnIt) {
  std::vector<std::string> outcomes(5, "skipped");
  std::vector<Task> tasks = {{9}, {8}, {7}, {1, {0}}, {1}};
  Workers(1).run(tasks, {.perform = [](size_t task, StringRef) -> Reply {
                           if (task == 0)
                             std::raise(SIGSEGV);
                           if (task == 1)
                             report_fatal_error("fatal");
                           return task == 2 ? failure("refused") : Reply("done");
                         },
                         .finish =
                             [&](size_t task, Reply reply) {
                               bool succeeded = static_cast<bool>(reply);
                               outcomes[task] = succeeded ? *reply : toString(reply.takeError());
                               return succeeded;
                             }});
  EXPECT_EQ(outcomes,
            (std::vector<std::string>{"LLVM crashed: Segmentation fault", "LLVM stopped: fatal",
                                      "refused", "skipped", "done"}));
}

TEST(Workers, KeepLlvmFlagsToThemselves) {
  auto occurrences = []() -> Reply {
    return std::to_string(
        cl::getRegisteredOptions().lookup("inline-threshold")->getNumOccurrences());
  };
  Workers workers(1);
  EXPECT_EQ(cantFail(workers.runOne([&] {
              cantFail(applyLlvmOptions({"-inline-threshold=7"}, {}));
              return occurrences();
            })),
            "1");
  EXPECT_EQ(cantFail(workers.runOne(occurrences)), "0");
}

} // namespace
} // namespace offlink::device
