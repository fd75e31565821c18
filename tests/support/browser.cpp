#include "tests/support/browser.h"

#include <unistd.h>

#include <sstream>

#include "tests/support/command.h"

namespace likwid_auto::test {
namespace {

std::string probe_script(const std::string& steps) {
    return R"(<script>
const seen = {};
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((node) => node.textContent);
const names = () => all("#table td:first-child").map((cell) => cell.title);
const enter = (id, value) => {
  Object.assign(document.getElementById(id), value).dispatchEvent(new Event("input"));
};
try {)" + steps +
           R"(} catch (error) { seen.error = error.stack; }
document.documentElement.replaceChildren(
  [...new TextEncoder().encode(JSON.stringify(seen))].join(" "));
</script>)";
}

}  // namespace

std::string probe_page(const std::string& page, const std::string& steps) {
    const Scratch directory;
    Arguments browser{"chromium",
                      "--headless",
                      "--disable-gpu",
                      "--disable-quic",
                      "--no-first-run",
                      "--disable-background-networking",
                      "--disable-component-update",
                      "--disable-sync",
                      "--user-data-dir=" + directory / "browser",
                      "--dump-dom",
                      "file://" + directory.write("probed.html", page + probe_script(steps))};
    if (geteuid() == 0) browser.emplace_back("--no-sandbox");  // Chromium will not start as root with it.
    const Outcome outcome = run(browser, {{"HOME", directory.path()}});
    // The probe gives its JSON as byte values, which need no unescaping.
    std::istringstream bytes(outcome.out.substr(outcome.out.find_first_of("0123456789")));
    std::string text;
    for (int byte = 0; bytes >> byte;) text += static_cast<char>(byte);
    return text;
}

}  // namespace likwid_auto::test
