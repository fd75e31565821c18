#include "tests/support/browser.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

namespace likwid_auto::test {
namespace {

using Json = nlohmann::json;

constexpr const char* helpers = R"(
globalThis.all = (selector) => [...document.querySelectorAll(selector)];
globalThis.texts = (selector) => all(selector).map((node) => node.textContent);
globalThis.names = () => all("#table td:first-child").map((cell) => cell.title);
globalThis.enter = (id, value) => Object.assign(document.getElementById(id), value).dispatchEvent(new Event("input"));
globalThis.isInView = (node) => {
  const { left, right, top, bottom } = node.getBoundingClientRect();
  return right <= innerWidth && node.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2));
};)";

int open_pipe(const std::string& path) {
    const int fd = mkfifo(path.c_str(), 0600) == 0 ? open(path.c_str(), O_RDWR | O_CLOEXEC) : -1;
    if (fd < 0) throw std::system_error(errno, std::generic_category(), path);
    return fd;
}

}  // namespace

Browser::Browser() : to_browser_(open_pipe(directory_ / "in")), from_browser_(open_pipe(directory_ / "out")) {
    Arguments command{"sh",
                      "-c",
                      R"(exec "$@" 3<in 4>out)",
                      "sh",
                      "chromium",
                      "--headless",
                      "--disable-gpu",
                      "--disable-quic",
                      "--no-first-run",
                      "--disable-background-networking",
                      "--disable-component-update",
                      "--disable-sync",
                      "--remote-debugging-pipe",
                      "--user-data-dir=" + directory_ / "browser"};
    if (geteuid() == 0) command.emplace_back("--no-sandbox");  // Chromium will not start as root with it.
    process_.emplace(command, Environment{{"HOME", directory_.path()}}, directory_.path());
    const Json target = call("Target.createTarget", {{"url", "about:blank"}}).at("targetId");
    session_ = call("Target.attachToTarget", {{"targetId", target}, {"flatten", true}}).at("sessionId");
    for (const char* method : {"Page.enable", "Runtime.enable", "Network.enable"}) call(method);
    resize(1280, 900);
    call("Emulation.setFocusEmulationEnabled", {{"enabled", true}});
    call("Page.addScriptToEvaluateOnNewDocument", {{"source", helpers}});
}

Browser::~Browser() {
    close(to_browser_);  // Chromium ends when its pipe does.
    try {
        process_->wait(10);
    } catch (const std::runtime_error&) {
        process_.reset();
    }
    close(from_browser_);
}

Json Browser::next_message() {
    constexpr int patience_ms = 120'000;
    std::size_t end = unread_.find('\0');
    while (end == std::string::npos) {
        std::array<char, 65536> bytes{};
        pollfd readable{from_browser_, POLLIN, 0};
        const ssize_t count =
            poll(&readable, 1, patience_ms) == 1 ? read(from_browser_, bytes.data(), bytes.size()) : 0;
        if (count <= 0) throw std::runtime_error("Chromium does not answer");
        unread_.append(bytes.data(), static_cast<std::size_t>(count));
        end = unread_.find('\0', unread_.size() - static_cast<std::size_t>(count));
    }
    Json message = Json::parse(unread_.substr(0, end));
    unread_.erase(0, end + 1);
    const std::string method = message.value("method", "");
    has_loaded_ = has_loaded_ || method == "Page.loadEventFired";
    const bool is_request = method == "Network.requestWillBeSent" && message["params"]["type"] != "Document" &&
                            message["params"].value("documentURL", "").starts_with("file:");
    if (is_request || method == "Runtime.exceptionThrown") throw std::runtime_error(message.dump());
    return message;
}

Json Browser::call(const std::string& method, const Json& parameters) {
    Json request{{"id", ++last_id_}, {"method", method}, {"params", parameters}};
    if (!session_.empty()) request["sessionId"] = session_;
    const std::string text = request.dump();
    if (write(to_browser_, text.c_str(), text.size() + 1) < 0) throw std::system_error(errno, std::generic_category());
    for (;;) {
        Json message = next_message();
        if (message.value("id", 0) != last_id_) continue;
        if (message.contains("error")) throw std::runtime_error(method + ": " + message["error"].dump());
        return message["result"];
    }
}

void Browser::resize(int width, int height) {
    call("Emulation.setDeviceMetricsOverride",
         {{"width", width}, {"height", height}, {"deviceScaleFactor", 1}, {"mobile", false}});
}

void Browser::wait_for_page() {
    while (!has_loaded_) next_message();
    evaluate("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))");
}

void Browser::show(const std::string& page) {
    open("file://" + directory_.write("page-" + std::to_string(last_id_) + ".html", page));
}

void Browser::open(const std::string& url) {
    has_loaded_ = false;
    // An address that differs only after its "#" loads nothing.
    if (!call("Page.navigate", {{"url", url}}).contains("loaderId")) has_loaded_ = true;
    wait_for_page();
}

void Browser::reload() {
    has_loaded_ = false;
    call("Page.reload");
    wait_for_page();
}

Json Browser::evaluate(const std::string& script) {
    Json answer =
        call("Runtime.evaluate", {{"expression", "{" + script + "}"}, {"returnByValue", true}, {"awaitPromise", true}});
    if (answer.contains("exceptionDetails")) throw std::runtime_error(answer["exceptionDetails"].dump());
    return answer["result"]["value"];
}

void Browser::press(std::string key, int times) {
    static const std::map<std::string, int> codes{{"Tab", 9},         {"Enter", 13},     {"End", 35},
                                                  {"Home", 36},       {"ArrowLeft", 37}, {"ArrowUp", 38},
                                                  {"ArrowRight", 39}, {"ArrowDown", 40}};
    const int modifiers = key.starts_with("Control+") ? 2 : key.starts_with("Shift+") ? 8 : 0;
    if (modifiers != 0) key.erase(0, key.find('+') + 1);
    Json event{{"key", key}, {"modifiers", modifiers}};
    if (codes.contains(key)) event["windowsVirtualKeyCode"] = codes.at(key);
    if ((key.size() == 1 && modifiers != 2) || key == "Enter") event["text"] = key == "Enter" ? "\r" : key;
    for (int i = 0; i < 2 * times; ++i) {
        event["type"] = i % 2 == 0 ? "keyDown" : "keyUp";
        call("Input.dispatchKeyEvent", event);
    }
}

void Browser::type(const std::string& text) {
    for (const char letter : text) press({letter});
}

void Browser::click(const std::string& selector, double across) {
    Json event = evaluate("const node = all(" + Json(selector).dump() + R"()[0];
        node.scrollIntoView({block: "nearest"});
        const box = node.getBoundingClientRect();
        ({y: box.top + box.height / 2, x: box.left + box.width * )" +
                          std::to_string(across) + "})");
    event["type"] = "mouseMoved";
    call("Input.dispatchMouseEvent", event);
    for (const char* type : {"mousePressed", "mouseReleased"}) {
        event.update({{"type", type}, {"button", "left"}, {"clickCount", 1}});
        call("Input.dispatchMouseEvent", event);
    }
}

bool Browser::tab_to(const std::string& selector) {
    constexpr int most_stops = 60;
    for (int stop = 0; stop < most_stops; ++stop) {
        press("Tab");
        if (evaluate("document.activeElement.closest(" + Json(selector).dump() + ") !== null")) return true;
    }
    return false;
}

Json probe_page(const std::string& page, const std::string& steps) {
    Browser browser;
    browser.show(page);
    return browser.evaluate("const seen = {};" + steps + "; seen");
}

}  // namespace likwid_auto::test
