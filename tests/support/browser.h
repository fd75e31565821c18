// Uses the report's HTML page in a real browser.
#pragma once

#include <string>

namespace likwid_auto::test {

/// Opens `page` in Chromium and runs the JavaScript `steps` after the page's own script. The steps store what they see
/// in the object `seen`, which is returned as JSON. If they throw, `seen.error` holds the exception.
std::string probe_page(const std::string& page, const std::string& steps);

}  // namespace likwid_auto::test
