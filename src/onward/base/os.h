#pragma once

#include <array>
#include <chrono>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Every call that only Linux has, or has in this form. A port to another system starts here.
namespace onward::os {

// The cores' worth of time that this process's control groups allow it, rounded up, if they limit it.
// `root` is where /proc and /sys are.
std::optional<std::size_t> cpu_quota(const std::string& root = "");

double resident_bytes();

// Asks for huge pages under memory that has not been written yet. The system is free to say no.
constexpr std::size_t kHugePage = 2 << 20;
void advise_huge_pages(void* start, std::size_t bytes);

// Opens a new file in the folder that has no name, and so leaves nothing behind after a kill. Returns -1 and
// sets errno if that fails, to EOPNOTSUPP on a file system that has no such files.
int open_unnamed(const std::string& folder);
bool give_name(int descriptor, const std::string& path);

// A path that opens the same file again.
std::string path_of(int descriptor);
bool names_a_descriptor(std::string_view path);

// Changes whenever the file does, or a link is turned to another. All zero if there is none.
using FileStamp = std::array<std::int64_t, 4>;
FileStamp file_stamp(const std::string& path);

// Whether one of these signals, which all threads must block, comes within that time.
bool wait_for_signal(const sigset_t& signals, std::chrono::milliseconds time);

}  // namespace onward::os
