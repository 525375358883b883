#include "lang/omega/syntax/printer.h"

#include <vector>

#include "lang/omega/heap/integers.h"

namespace hotglass::omega {
namespace {

void appendQuoted(std::string& text, std::string_view bytes) {
  text += '"';
  for (const char byte : bytes) {
    switch (byte) {
      case '\n': text += "\\n"; break;
      case '\t': text += "\\t"; break;
      case '\x1b': text += "\\e"; break;
      case '"': text += "\\\""; break;
      case '\\': text += "\\\\"; break;
      default: text += byte;
    }
  }
  text += '"';
}

void appendAtom(std::string& text, const Names& names, Value value) {
  switch (value.tag) {
    case Tag::Small:
    case Tag::Big: appendInteger(text, value); break;
    case Tag::String: appendQuoted(text, value.text()); break;
    case Tag::Symbol: text.append("'").append(value.text()); break;
    case Tag::Define: text.append(":").append(names[value.name()].text); break;
    case Tag::Assign: text.append("->").append(names[value.name()].text); break;
    case Tag::Bind:
      text += "{ ";
      for (const NameId name : value.binder()->names()) text.append(names[name].text).append(" ");
      text += '}';
      break;
    default: text += names[value.name()].text;
  }
}

}  // namespace

void appendSource(std::string& text, const Names& names, Value value, std::size_t limit) {
  // Lists may nest more deeply than C++ may recurse.
  std::vector<std::span<const Value>> unprinted;
  while (text.size() < limit) {
    const std::size_t capacity = text.capacity();
    if (value.tag == Tag::Quote) {
      text += '[';
      unprinted.emplace_back(value.quote()->items());
    } else {
      appendAtom(text, names, value);
    }
    for (; !unprinted.empty() && unprinted.back().empty(); unprinted.pop_back()) text += " ]";
    if (unprinted.empty()) break;

    if (text.capacity() != capacity) checkAffordable(text.capacity());
    text += ' ';
    value = unprinted.back().front();
    unprinted.back() = unprinted.back().subspan(1);
  }
  if (text.size() > limit) text.resize(limit);
}

void appendPlain(std::string& text, const Names& names, Value value) {
  if (value.tag == Tag::String) {
    text += value.text();
  } else if (value.tag == Tag::Small) {
    appendInteger(text, value);
  } else {
    appendSource(text, names, value);
  }
}

}  // namespace hotglass::omega
