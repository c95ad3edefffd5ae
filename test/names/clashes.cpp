#include "names/clashes.hpp"

#include "names/reserved.hpp"

#include <algorithm>
#include <span>
#include <vector>

namespace clsolve::names {
namespace {

struct token {
  /// A word, a number, `##`, `==`, one other character, or the newline that ends a directive.
  std::string_view text;
  std::string_view file;
  int line;
};

bool is_in_word(char c) {
  return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
bool is_word(std::string_view text) { return is_in_word(text[0]) && text[0] > '9'; }
bool is_among(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

/// The length of the token, comment or space that `text` starts with.
std::size_t first_length(std::string_view text) {
  if (is_in_word(text[0])) return std::ranges::find_if_not(text, is_in_word) - text.begin();
  if (text.starts_with("//") || text.starts_with("#pragma") || text.starts_with("#line"))
    return std::min(text.find('\n'), text.size());
  if (text.starts_with("/*")) return std::min(text.find("*/"), text.size() - 2) + 2;
  if (text[0] == '"') return std::min(text.find('"', 1), text.size() - 1) + 1;
  return is_among(text.substr(0, 2), {"##", "==", "\\\n"}) ? 2 : 1;
}

/// With two semicolons at each end, so that every token has neighbours.
std::vector<token> tokens_of(std::string_view program) {
  std::vector<token> tokens(2, {";", "", 0});
  std::string_view file = "the prelude";
  int line = 1;
  bool in_directive = false;
  while (!program.empty()) {
    const std::string_view text = program.substr(0, first_length(program));
    program.remove_prefix(text.size());
    if (text.starts_with("#line")) {
      file = text.substr(text.find('"') + 1, text.rfind('"') - text.find('"') - 1);
      line = 0;
    } else if (text == "\n") {
      if (in_directive) tokens.push_back({text, file, line});
      in_directive = false;
    } else if (!is_among(text.substr(0, 2), {" ", "\t", "\r", "//", "/*", "\\\n", "#p"})) {
      tokens.push_back({text, file, line});
      in_directive = in_directive || text == "#";
    }
    line += static_cast<int>(std::ranges::count(text, '\n'));
  }
  tokens.insert(tokens.end(), 2, {";", "", 0});
  return tokens;
}

/// One token, and what its neighbours say about it.
class place {
 public:
  place(std::span<const token> tokens, std::size_t at) : tokens_(tokens), at_(at) {}

  /// Whether it is a name that the program gives to something, given what OpenCL C makes it.
  bool takes_the_name(reserved_as use) const {
    if (use == reserved_as::nothing) return false;
    if (before() == "define" || is_macro_parameter()) return true;
    if (use == reserved_as::keyword) return false;
    if (is_enumerator() || starts_definition()) return true;
    if (use == reserved_as::function) return after() != "(" || follows_a_type();
    if (use == reserved_as::type) return !is_used_as_a_type();
    return is_among(after(), {"=", "["}) ||
           (follows_a_type() && is_among(after(), {",", ";", ")"}));
  }

 private:
  std::string_view before(std::size_t steps = 1) const { return tokens_[at_ - steps].text; }
  std::string_view after() const { return tokens_[at_ + 1].text; }

  /// Where the list of words, numbers and commas that it may be in is opened.
  std::size_t opening() const {
    std::size_t k = at_;
    while (is_in_word(tokens_[k].text[0]) || is_among(tokens_[k].text, {",", "="})) --k;
    return k;
  }
  bool is_macro_parameter() const {
    const std::size_t k = opening();
    if (tokens_[k].text != "(" || tokens_[k - 2].text != "define") return false;
    // After a space, the parenthesis would begin the macro's body.
    return tokens_[k - 1].text.end() == tokens_[k].text.begin();
  }
  bool is_enumerator() const {
    const std::size_t k = opening();
    return tokens_[k].text == "{" && before() != "=" &&
           (tokens_[k - 1].text == "enum" || tokens_[k - 2].text == "enum");
  }
  /// Whether parameters and a body follow.
  bool starts_definition() const {
    if (after() != "(") return false;
    std::size_t k = at_ + 2;
    for (int depth = 1; depth > 0 && k + 1 < tokens_.size(); ++k) {
      if (tokens_[k].text == "(") ++depth;
      if (tokens_[k].text == ")") --depth;
    }
    return tokens_[k].text == "{";
  }
  bool follows_a_type() const {
    return is_word(before()) && before(2) != "define" &&
           !is_among(before(), {"return", "else", "do", "case"});
  }
  bool is_used_as_a_type() const {
    if (is_word(after()) || is_among(after(), {"*", "\n"})) return true;
    // In a cast, or as a macro's argument.
    return is_among(after(), {")", ","}) && is_among(before(), {"(", ",", "const", "volatile"});
  }

  std::span<const token> tokens_;
  std::size_t at_;
};

}  // namespace

std::set<clash> clashes_in(std::string_view program) {
  const std::vector<token> tokens = tokens_of(program);
  std::set<clash> found;
  std::set<std::string_view> arguments;
  std::vector<token> endings;
  for (std::size_t at = 2; at + 2 < tokens.size(); ++at) {
    const auto& [text, file, line] = tokens[at];
    if (!is_word(text)) continue;
    if (tokens[at - 1].text == "##") {
      endings.push_back(tokens[at]);
      continue;
    }
    if (is_among(tokens[at + 1].text, {",", ")"})) arguments.insert(text);
    if (place(tokens, at).takes_the_name(use_of(text)))
      found.insert({std::string(file), line, std::string(text)});
  }
  // Any argument may be one that a macro pastes an ending on to.
  for (const auto& [ending, file, line] : endings)
    for (const std::string_view argument : arguments) {
      const std::string name = std::string(argument).append(ending);
      if (use_of(argument) == reserved_as::nothing && use_of(name) != reserved_as::nothing)
        found.insert({std::string(file), line, name});
    }
  return found;
}

}  // namespace clsolve::names
