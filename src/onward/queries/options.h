#pragma once

#include "onward/base/request_error.h"
#include "onward/queries/field.h"

namespace onward {
struct Device;
struct TripOptions;
struct TripSplitOptions;
namespace clicks {
struct LogOptions;
struct SplitOptions;
}  // namespace clicks
namespace sessions {
struct ItemColumns;
}
}  // namespace onward

// The groups of options that the layers below take.
namespace onward::queries {

Fields fields_of(clicks::LogOptions& options);
Fields fields_of(clicks::SplitOptions& options);
Fields fields_of(sessions::ItemColumns& columns);
Fields fields_of(TripOptions& options);
Fields fields_of(TripSplitOptions& options);
Fields fields_of(Device& device);
Field thread_field(std::optional<std::size_t>& threads);

// Each of those, with its defaults.
void for_each_group(const std::function<void(const char* name, const Fields& fields)>& visit);

// The layers below spell an option as its flag. This turns --min-count into `min_count`, for other callers.
std::string with_keywords(std::string_view message);
// The same for an error, which also gets its kind and the first option that it names.
RequestError with_keywords(const InputError& error);

}  // namespace onward::queries
