// The engine that Hotglass's own languages use, for giving a JIT to another. See docs/engine.md.
//
// It is only in the static library: link with hotglass::engine, or pkg-config's hotglass-engine.
// Unlike the C API, it may change from one version to the next.
#pragma once

#include "engine/builder.hpp"
#include "engine/feedback.hpp"
#include "engine/frame_state.hpp"
#include "engine/inspector.hpp"
#include "engine/jit.hpp"
#include "engine/module.hpp"
