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
// In this order, as each uses those before it.
#include "data.js.inc"

#include "blocks.js.inc"

#include "overview.js.inc"

#include "timeline.js.inc"

#include "details.js.inc"

#include "table.js.inc"

#include "view.js.inc"
    ;

/// Without a "<", no name can end the element around the data or begin a comment in it.
std::string escapeForScript(StringRef json) {
  std::string escaped;
  for (char c : json)
    escaped += c == '<' ? "\\u003c" : StringRef(&c, 1);
  return escaped;
}

} // namespace

std::string formatHtml(StringRef json) {
  auto [head, body] = StringRef(markup).split("</head>");
  return (head + "<style>\n" + style + "</style>\n</head>" + body.rsplit("</body>").first +
          "<script id=\"data\" type=\"application/json\">" + escapeForScript(json) +
          "</script>\n<script>\n" + script + "</script>\n</body>\n</html>\n")
      .str();
}

} // namespace offlink::wrapper
