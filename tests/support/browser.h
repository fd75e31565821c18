// Uses a page in a real Chromium, through its DevTools protocol on a pipe.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "tests/support/command.h"

namespace likwid_auto::test {

/// Every call throws if the page has had an uncaught exception, or has made a request.
class Browser {
public:
    Browser();
    ~Browser();
    Browser(const Browser&) = delete;
    Browser& operator=(const Browser&) = delete;

    void resize(int width, int height);
    /// These three return when the page is drawn.
    void show(const std::string& page);
    void open(const std::string& url);
    void reload();

    /// The value of JavaScript's last statement. The page has the helpers that browser.cpp lists.
    nlohmann::json evaluate(const std::string& script);

    /// Real input events. A key is a character or a name such as "ArrowDown", after "Shift+" or "Control+".
    void press(std::string key, int times = 1);
    void type(const std::string& text);
    /// Scrolls to the element, and clicks at that share of its width, half way down.
    void click(const std::string& selector, double across = 0.5);
    /// Presses Tab until the focus is in such an element. False if that never happens.
    [[nodiscard]] bool tab_to(const std::string& selector);

    nlohmann::json call(const std::string& method, const nlohmann::json& parameters = nlohmann::json::object());

private:
    nlohmann::json next_message();
    void wait_for_page();

    Scratch directory_;
    int to_browser_ = -1;
    int from_browser_ = -1;
    std::optional<Command> process_;
    std::string session_;
    std::string unread_;
    int last_id_ = 0;
    bool has_loaded_ = false;
};

/// Opens `page`, and runs the JavaScript `steps`, which store what they see in the object `seen`. Returns that.
nlohmann::json probe_page(const std::string& page, const std::string& steps);

}  // namespace likwid_auto::test
