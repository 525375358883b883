#include "bench/harness/report.h"

#include <algorithm>
#include <cmath>

#include "support/format.h"

namespace hotglass::bench {
namespace {

using Ratios = std::map<std::string, double>;  // By program.

std::map<std::string, Ratios> computeRatiosByPeer(const Results::Programs& programs) {
  std::map<std::string, Ratios> peers;
  for (const auto& [program, seconds] : programs) {
    const auto hotglassEntry = seconds.find(std::string(kHotglass));
    if (hotglassEntry == seconds.end()) continue;
    for (const auto& [peer, time] : seconds) {
      if (peer != kHotglass) peers[peer][program] = time / hotglassEntry->second;
    }
  }
  return peers;
}

double computeGeometricMean(const Ratios& ratios) {
  double sum = 0;
  for (const auto& [program, ratio] : ratios) sum += std::log(ratio);
  return std::exp(sum / static_cast<double>(ratios.size()));
}

std::string renderTable(const std::string& group, const Results::Programs& programs) {
  constexpr double kMilliseconds = 1000;
  const std::map<std::string, Ratios> peers = computeRatiosByPeer(programs);
  std::string heading = formatted("| {:17} | {:>11} |", group, "Hotglass ms");
  std::string rule = formatted("|{:-<19}|{:->13}|", "", ":");
  std::string means = formatted("| {:17} | {:11} |", "geometric mean", "");
  for (const auto& [peer, ratios] : peers) {
    heading += formatted(" {:>11} |", peer);
    rule += formatted("{:->13}|", ":");
    means += formatted(" {:10.2f}x |", computeGeometricMean(ratios));
  }
  std::string rows;
  for (const auto& [program, seconds] : programs) {
    const auto hotglassEntry = seconds.find(std::string(kHotglass));
    if (hotglassEntry == seconds.end()) continue;
    rows += formatted("| {:17} | {:11.2f} |", program, hotglassEntry->second * kMilliseconds);
    for (const auto& [peer, ratios] : peers) {
      rows += ratios.contains(program) ? formatted(" {:10.2f}x |", ratios.at(program))
                                       : formatted(" {:11} |", "");
    }
    rows += '\n';
  }
  return formatted("\n{}\n{}\n{}{}", heading, rule, rows, peers.empty() ? "" : means + '\n');
}

// In pixels.
constexpr int kRowHeight = 20;
constexpr int kChartWidth = 760;
constexpr double kUnitRatioX = 380;
constexpr double kPixelsPerDoubling = 44;
constexpr double kMaxBarLength = 2.5 * kPixelsPerDoubling;

std::string renderBar(const std::string& label, double ratio, int top) {
  const double length =
      std::clamp(std::log2(ratio) * kPixelsPerDoubling, -kMaxBarLength, 3 * kMaxBarLength);
  return formatted(
      "<g transform='translate(0 {})'><text x='4' y='14'>{}</text>"
      "<rect x='{:.0f}' y='3' width='{:.0f}' height='14' fill='{}'/>"
      "<text x='{:.0f}' y='14'>{:.1f}x</text></g>\n",
      top, label, kUnitRatioX + std::min(length, 0.0), std::abs(length),
      ratio >= 1 ? "darkorange" : "gray", kUnitRatioX + std::max(length, 0.0) + 4, ratio);
}

}  // namespace

std::string renderTables(const Results& results) {
  std::string tables;
  for (const auto& [group, programs] : results.groups) tables += renderTable(group, programs);
  return tables;
}

std::string renderChart(const Results& results) {
  std::string bars;
  int top = 0;
  for (const auto& [group, programs] : results.groups) {
    for (const auto& [peer, ratios] : computeRatiosByPeer(programs)) {
      bars += formatted("<text x='4' y='{}' font-weight='bold'>{}: speed against {}</text>\n",
                        top + kRowHeight, group, peer);
      top += kRowHeight / 2;
      for (const auto& [program, ratio] : ratios)
        bars += renderBar(program, ratio, top += kRowHeight);
      top += kRowHeight;
    }
  }
  return formatted(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{}' height='{}' font-family='sans-serif' "
      "font-size='13'>\n<rect width='100%' height='100%' fill='white'/>\n{}</svg>\n",
      kChartWidth, top + kRowHeight, bars);
}

}  // namespace hotglass::bench
