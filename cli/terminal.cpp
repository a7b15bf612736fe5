#include "cli/terminal.h"

#include <unistd.h>

#include <sys/ioctl.h>
#include <algorithm>
#include <atomic>
#include <cmath>
#include <csignal>
#include <indicators/progress_bar.hpp>
#include <iostream>
#include <memory>

#include "lithify/core/stopwatch.h"

namespace lithify::cli {
namespace {

constexpr double shortest_stage_seconds = 0.5;  // Quicker ones pass in silence.

std::atomic<bool> stop_requested = false;

void stop_on(int signal) {
  struct sigaction action{};
  sigaction(signal, nullptr, &action);
  if (signal == SIGHUP && action.sa_handler == SIG_IGN) return;  // as under nohup
  action.sa_handler = [](int) { stop_requested = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(signal, &action, nullptr);
}

std::string clock_time(double seconds) {
  const long long whole = std::llround(seconds);
  if (whole < 3600) return std::format("{}:{:02}", whole / 60, whole % 60);
  return std::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

/// The terminal's width, or the customary one where it reports none.
std::size_t terminal_columns() {
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  return size.ws_col > 0 ? size.ws_col : 80;
}

class Display {
 public:
  Display() = default;
  Display(const Display&) = delete;
  Display& operator=(const Display&) = delete;
  ~Display() { erase_bar(); }

  void show_note(const std::string& text) {
    erase_bar();
    std::cerr << "note: " << text << '\n';
  }

  void show_progress(const Progress& progress) {
    const double fraction = std::clamp(progress.fraction, 0.0, 1.0);
    const bool is_new = progress.stage != stage_ || fraction < latest_fraction_;
    if (is_new) {
      stage_ = progress.stage;
      first_fraction_ = fraction;
      since_start_ = {};
      is_shown_ = false;
    }
    const bool is_new_tenth =
        !is_shown_ || std::floor(10 * fraction) > std::floor(10 * latest_fraction_);
    latest_fraction_ = fraction;
    if (since_start_.seconds() < shortest_stage_seconds) return;
    if (!is_new_tenth && (!is_terminal_ || fraction == 1 || since_drawn_.seconds() < 0.1)) return;

    is_shown_ = true;
    std::string status = std::format("{:3.0f}%", std::floor(100 * fraction));
    if (fraction == 1) {
      status += " in " + clock_time(since_start_.seconds());
    } else if (fraction > first_fraction_) {
      const double left = since_start_.seconds() * (1 - fraction) / (fraction - first_fraction_);
      status += std::format(", {} left", clock_time(left));
    }
    if (!progress.detail.empty()) status += ", " + progress.detail;
    if (is_terminal_) {
      draw_bar(fraction, status);
    } else {
      std::cerr << stage_ << ' ' << status << '\n';
    }
  }

 private:
  void draw_bar(double fraction, const std::string& status) {
    namespace option = indicators::option;
    constexpr std::size_t bar_width = 20;
    // A line that wrapped could not be drawn over.
    const std::size_t taken = stage_.size() + bar_width + 5;
    const std::size_t room = std::max(terminal_columns(), taken) - taken;
    indicators::ProgressBar bar(option::BarWidth{bar_width}, option::PrefixText{stage_ + ' '},
                                option::PostfixText{status.substr(0, room)},
                                option::Stream{std::cerr});
    erase_bar();
    bar.set_progress(static_cast<std::size_t>(100 * fraction));
    shows_bar_ = fraction < 1;
    since_drawn_ = {};
  }

  void erase_bar() {
    if (shows_bar_) std::cerr << "\r\033[K";
    shows_bar_ = false;
  }

  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  bool shows_bar_ = false;
  std::string stage_;
  bool is_shown_ = false;
  double first_fraction_ = 0;  // Resumed work does not start at 0.
  double latest_fraction_ = 0;
  Stopwatch since_start_;
  Stopwatch since_drawn_;
};

}  // namespace

Monitor terminal_monitor() {
  stop_on(SIGINT);
  stop_on(SIGTERM);
  stop_on(SIGHUP);
  std::signal(SIGPIPE, SIG_IGN);  // dying of a closed pipe would leave a partial file
  const auto display = std::make_shared<Display>();
  return {.on_progress = [display](const Progress& progress) { display->show_progress(progress); },
          .on_note = [display](const std::string& text) { display->show_note(text); },
          .should_stop = [] { return stop_requested.load(); }};
}

}  // namespace lithify::cli
