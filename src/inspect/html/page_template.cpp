#include "inspect/html/page_template.h"

namespace hotglass::inspect {
namespace {

// clang-format off
constexpr unsigned char kHtml[] = {
#embed "page/page.html" suffix(, 0)
};

constexpr unsigned char kStyles[] = {
#embed "page/page.css" suffix(, 0)
};

// In the order that they run.
constexpr unsigned char kScripts[] = {
#embed "page/format.js" suffix(,)
#embed "page/model.js" suffix(,)
#embed "page/rows.js" suffix(,)
#embed "page/source.js" suffix(,)
#embed "page/code.js" suffix(,)
#embed "page/graph.js" suffix(,)
#embed "page/timeline.js" suffix(,)
#embed "page/main.js" suffix(, 0)
};
// clang-format on

std::string_view viewAsText(const unsigned char* bytes) {
  return reinterpret_cast<const char*>(bytes);
}

}  // namespace

std::string fillPageTemplate(std::string_view data) {
  std::string page(viewAsText(kHtml));
  const auto replace = [&](std::string_view marker, std::string_view text) {
    page.replace(page.find(marker), marker.size(), text);
  };
  replace("/* styles */", viewAsText(kStyles));
  replace("/* scripts */", viewAsText(kScripts));
  replace("<!-- data -->", data);  // Last, because it may contain a marker.
  return page;
}

}  // namespace hotglass::inspect
