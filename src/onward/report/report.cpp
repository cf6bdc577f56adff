#include "onward/report/report.h"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "onward/base/error.h"
#include "onward/base/output_file.h"
#include "onward/report/files.h"
#include "onward/table/text.h"

namespace onward::report {
namespace {

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<title>Onward report</title>
<main class="report"><noscript>This report needs JavaScript.</noscript></main>
)";

std::string embedded(std::string_view name) {
  return fmt::format("<{0}>\n{1}\n</{0}>\n", name.ends_with(".css") ? "style" : "script", files().at(name));
}

// With no "<" in it, no id or title can end the script that holds it.
std::string as_script(const Json& contents) {
  std::string text;
  for (const char c : contents.dump(-1, ' ', false, Json::error_handler_t::replace))
    text += c == '<' ? "\\u003c" : std::string_view(&c, 1);
  return R"(<script id="contents" type="application/json">)" + text + "</script>\n";
}

}  // namespace

void check_path(const std::string& path, const std::vector<std::string>& other_files) {
  namespace fs = std::filesystem;
  const std::string extension = table::fold(fs::path(path).extension().string());
  if (extension != "html" && extension != "htm")
    throw InputError("the report {} is a web page, so end its name in .html", path);
  check_output(path, other_files, FileKind::kReport);
  // The model's file may not be there yet.
  const auto place = [](const std::string& file) { return fs::weakly_canonical(fs::current_path() / file); };
  for (const std::string& other : other_files) {
    if (other.ends_with(fs::path(path).filename().string()) && place(other) == place(path))
      throw InputError("the report would replace {}; choose another name", other);
  }
}

void write(const std::string& path, const Json& contents) {
  std::string page(kHead);
  if (contents.contains("errors") && files().contains("leaflet.css"))
    page += embedded("leaflet.css") + embedded("leaflet.min.js") + embedded("map.js");
  page += embedded("style.css") + as_script(contents) + embedded("dom.js") + embedded("charts.js") +
          embedded("report.js");
  OutputFile file(path);
  file.write(page);
  file.commit();
}

}  // namespace onward::report
