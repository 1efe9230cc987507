#pragma once

#include <string>
#include <vector>

namespace cogd {

// Ids that mean something to SQL, its arrays, COPY, CSV, a flag parser or a parser of numbers.
inline std::vector<std::string> AwkwardIds() {
  return {"007",        "7",          "1e3",    "NULL",  "\\N",
          "\\.",        "a,b",        "a;b",    "{x}",   "[a]",
          "it's",       "say \"hi\"", "back\\", " pad ", "tab\t",
          "two\nlines", "'; DROP --", "$1",     "学生",  "<script>",
          "=1+1",       "@a",         "'007",   "-1",    std::string(256, 'x')};
}

}  // namespace cogd
