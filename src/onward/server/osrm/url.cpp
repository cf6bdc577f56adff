#include "onward/server/osrm/url.h"

#include <fmt/format.h>

#include <charconv>
#include <numeric>

#include "onward/geo/polyline.h"
#include "onward/table/text.h"

namespace onward::server::osrm {
namespace {

using table::excerpt;

template <class T, class... Base>
std::optional<T> whole_text_as(std::string_view text, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = text[i] == '%' && i + 2 < text.size()
                          ? whole_text_as<unsigned char>(text.substr(i + 1, 2), 16)
                          : std::nullopt;
    decoded += byte ? static_cast<char>(*byte) : text[i];
    if (byte) i += 2;
  }
  return decoded;
}

std::vector<LonLat> parse_coordinates(std::string_view text) {
  if (text.ends_with(".flatbuffers"))
    throw Error("InvalidQuery", "flatbuffers is not supported; ask for json");
  if (text.ends_with(".json")) text.remove_suffix(5);
  const int digits = table::consume(text, "polyline(") ? 5 : table::consume(text, "polyline6(") ? 6 : 0;
  if (digits > 0) {
    auto line = text.ends_with(')') ? decode_polyline(text.substr(0, text.size() - 1), digits) : std::nullopt;
    if (!line) throw Error("InvalidQuery", "the coordinates are no encoded polyline");
    return std::move(*line);
  }
  std::vector<LonLat> places;
  for (const std::string& part : parts_of(text, ';')) {
    std::string_view rest = part;
    const auto lon = whole_text_as<double>(table::take_until(rest, ',')), lat = whole_text_as<double>(rest);
    if (!lon || !lat) throw Error("InvalidQuery", "the coordinate {} is not lon,lat", excerpt(part));
    places.push_back({*lon, *lat});
  }
  return places;
}

}  // namespace

Url::Url(std::string_view target) {
  const std::string decoded = percent_decoded(target);
  std::string_view rest = std::string_view(decoded).substr(1);
  service = table::take_until(rest, '/');
  const std::string_view version = table::take_until(rest, '/');
  profile = table::take_until(rest, '/');
  if (profile.empty() || rest.empty() || rest.starts_with('?'))
    throw Error("InvalidUrl", "the path must be /{}/v1/PROFILE/COORDINATES", service);
  if (version != "v1") throw Error("InvalidVersion", "there is no version {}, only v1", excerpt(version));

  // A question mark is also a letter of polylines.
  const std::size_t end =
      std::min(rest.find('?', rest.starts_with("polyline") ? rest.find(')') : 0), rest.size());
  coordinates = parse_coordinates(rest.substr(0, end));
  for (const LonLat place : coordinates) {
    if (!in_degrees(place)) throw Error("InvalidValue", "{}", why_not_degrees(place));
  }
  for (const std::string& option : parts_of(rest.substr(std::min(end + 1, rest.size())), '&')) {
    std::string_view value = option;
    const std::string_view name = table::take_until(value, '=');
    if (!option.empty() && !options_.emplace(name, value).second)
      throw Error("InvalidQuery", "the option {} is given twice", excerpt(name));
  }
}

std::optional<std::string> Url::take(const char* name) {
  auto option = options_.extract(name);
  return option ? std::optional(std::move(option.mapped())) : std::nullopt;
}

std::string_view Url::take_choice(const char* name, std::initializer_list<std::string_view> choices) {
  const auto given = take(name);
  const auto* found = given ? std::ranges::find(choices, *given) : choices.begin();
  if (found == choices.end())
    throw Error("InvalidQuery", "{} must be {}, not {}", name, fmt::join(choices, " or "), excerpt(*given));
  return *found;
}

std::vector<std::string> Url::take_list(const char* name) {
  const auto given = take(name);
  if (!given) return std::vector<std::string>(coordinates.size());
  std::vector<std::string> values = parts_of(*given, ';');
  if (values.size() != coordinates.size())
    throw Error("InvalidOptions", "{} has {} values for {} coordinates", name, values.size(),
                coordinates.size());
  return values;
}

std::vector<std::size_t> Url::take_indices(const char* name) {
  std::vector<std::size_t> indices;
  if (const auto given = take(name); given && *given != "all") {
    for (const std::string& part : parts_of(*given, ';'))
      indices.push_back(count_in(name, part, 0, coordinates.size() - 1));
  } else {
    indices.resize(coordinates.size());
    std::iota(indices.begin(), indices.end(), 0);
  }
  return indices;
}

void Url::refuse_other_options() const {
  if (!options_.empty())
    throw Error("InvalidQuery", "{} does not support the option {}", service,
                excerpt(options_.begin()->first));
}

std::vector<std::string> parts_of(std::string_view text, char separator) {
  std::vector<std::string> parts(std::ranges::count(text, separator) + 1);
  for (std::string& part : parts) part = table::take_until(text, separator);
  return parts;
}

double number_in(const char* name, std::string_view text, double least, double most) {
  const auto number = whole_text_as<double>(text);
  if (!number || !std::isfinite(*number))
    throw Error("InvalidQuery", "{} has {}, which is no number", name, excerpt(text));
  if (*number < least) throw Error("InvalidOptions", "{} has {}, but the least is {}", name, *number, least);
  if (*number > most) throw Error("InvalidOptions", "{} has {}, but the most is {}", name, *number, most);
  return *number;
}

std::size_t count_in(const char* name, std::string_view text, std::size_t least, std::size_t most) {
  const double number = number_in(name, text, least, most);
  if (number != std::floor(number))
    throw Error("InvalidQuery", "{} has {}, which is not whole", name, number);
  return static_cast<std::size_t>(number);
}

}  // namespace onward::server::osrm
