// The HTML, style and scripts of the page, which are embedded from page/.
#pragma once

#include <string>
#include <string_view>

namespace hotglass::inspect {

// Returns the whole page, with the HTML `data` before its scripts.
std::string fillPageTemplate(std::string_view data);

}  // namespace hotglass::inspect
