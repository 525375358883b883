// Columns of values for the variables of a formula, and a column for its results.
#pragma once

#include <array>
#include <cmath>
#include <iterator>
#include <vector>

namespace hotglass::bench {

inline constexpr const char* kVariables[] = {"a", "b", "x", "y"};

struct InputColumns {
  // The values lie in [0.1, 2). The numexpr comparison computes the same ones in Python.
  explicit InputColumns(std::size_t rows) : results(rows) {
    for (std::size_t v = 0; v < columns.size(); ++v) {
      for (double i = 0; columns[v].size() < rows; ++i) {
        columns[v].push_back(0.1 + std::fmod(i * i * std::sqrt(v + 5.0), 1.9));
      }
      columnPointers[v] = columns[v].data();
    }
  }

  template <class Evaluate>
  void callForEachRow(Evaluate evaluate) {
    for (std::size_t i = 0; i < results.size(); ++i) {
      for (std::size_t v = 0; v < row.size(); ++v) row[v] = columns[v][i];
      results[i] = evaluate();
    }
  }

  std::array<std::vector<double>, std::size(kVariables)> columns;
  std::array<const double*, std::size(kVariables)> columnPointers{};
  std::array<double, std::size(kVariables)> row{};
  std::vector<double> results;
};

}  // namespace hotglass::bench
