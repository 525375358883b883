// Hotglass for C++20: owners, spans and exceptions over the C API.
#pragma once

#include "formula.hpp"
#include "instance.hpp"
