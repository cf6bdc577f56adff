#pragma once

#include <gtest/gtest.h>

#include "onward/clicks/log.h"
#include "support/refusal.h"
#include "support/scratch_folder.h"

namespace onward::clicks {

using Strings = std::vector<std::string>;

class LogTest : public testing::Test {
 protected:
  // Each session as "name: item item".
  Strings read_files(const Strings& contents) {
    Strings paths, sessions;
    for (const std::string& content : contents)
      paths.push_back(folder_.write(std::to_string(paths.size()), content));
    log_ = read_log(paths, options_);
    for (std::size_t i = 0; i < log_.sessions.size(); ++i) {
      std::string& session = sessions.emplace_back(log_.name(i) + ":");
      for (const Index item : log_.sessions[i]) (session += ' ') += log_.items[item];
    }
    return sessions;
  }
  Strings read(const std::string& content) { return read_files({content}); }

  ScratchFolder folder_;
  LogOptions options_;
  Log log_;
};

}  // namespace onward::clicks
