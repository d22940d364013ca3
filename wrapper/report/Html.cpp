// The page is fixed. It holds the JSON report as data, and its script draws that.
#include "wrapper/report/Report.h"

using namespace llvm;

namespace offlink::wrapper {
namespace {

constexpr char markup[] =
#include "report.html.inc"
    ;
constexpr char style[] =
#include "report.css.inc"
    ;
constexpr char script[] =
#include "report.js.inc"
    ;

/// Without a "<", no name can end the element around the data or begin a comment in it.
std::string escapeForScript(StringRef json) {
  std::string escaped;
  for (char c : json)
    escaped += c == '<' ? "\\u003c" : StringRef(&c, 1);
  return escaped;
}

} // namespace

std::string formatHtml(const Report &report) {
  auto [head, body] = StringRef(markup).split("</head>");
  return (head + "<style>\n" + style + "</style>\n</head>" + body.rsplit("</body>").first +
          "<script id=\"data\" type=\"application/json\">" +
          escapeForScript(formatJson(report, 0)) + "</script>\n<script>\n" + script +
          "</script>\n</body>\n</html>\n")
      .str();
}

} // namespace offlink::wrapper
