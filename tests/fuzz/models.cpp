// Targets for model files, and for the requests that a server puts to them.
#include <nlohmann/json.hpp>

#include "fuzz/target.h"
#include "onward/base/error.h"
#include "onward/server/api.h"
#include "onward/store/model_file.h"
#include "onward/table/text.h"
#include "support/tiny_models.h"

namespace onward::fuzz {
namespace {

using namespace std::string_literals;

void list_values(Json& value, std::vector<Json*>& values) {
  values.push_back(&value);
  if (!value.is_structured()) return;
  for (Json& part : value) list_values(part, values);
}

// A single byte stands for one of these, which chance would seldom find.
const std::vector<std::string> kNotableJson{
    "0",    "1",     "-1",   "2",    "4096", "1e-30", "1e300", "18446744073709551615",
    "true", "false", "null", "\"\"", "[]",   "{}",    "[[]]"};
const std::vector<std::string> kNotableBytes{
    std::string(4, 0),    std::string(400, 0),    "\1\0\0\0"s,   "\x17\0\0\0"s,     std::string(4, -1),
    std::string(4, 0x5d), std::string(400, 0x5c), "\0\0\0\x80"s, "\xff\xff\x7f\x7f"};

std::string_view or_notable(std::string_view bytes, const std::vector<std::string>& notable) {
  return bytes.size() == 1 ? notable[static_cast<unsigned char>(bytes[0]) % notable.size()] : bytes;
}

// Replaces one of the values in a document, or removes the first member of one if `text` is no JSON.
void edit_json(Json& document, std::size_t place, std::string_view text) {
  std::vector<Json*> values;
  list_values(document, values);
  Json& value = *values[place % values.size()];
  if (Json given = Json::parse(or_notable(text, kNotableJson), nullptr, false); !given.is_discarded()) {
    value = std::move(given);
  } else if (value.is_structured() && !value.empty()) {
    value.erase(value.begin());
  }
}

// Changed bytes would seldom get past the checksums. So an input picks a model and lists changes to it, each
// as its kind, a part, a place in that, and some bytes. The result is sealed as if it had been written so.
void model(std::string_view input) {
  enum Edit { kOverwrite, kResize, kRemove, kDescribe, kHeader, kEditCount };
  static std::optional<ModelParts> originals[kTinyModelCount];
  const auto which = static_cast<TinyModel>(take_number(input) % kTinyModelCount);
  ModelParts parts = originals[which] ? *originals[which] : originals[which].emplace(tiny_model(which));
  std::optional<Json> header;
  while (!input.empty() && !header && parts.tensors.size() > 1) {
    const std::size_t edit = take_number(input) % kEditCount, part = take_number(input),
                      place = take_number(input, 2);
    const std::string_view bytes = table::take_until(input, '\n');
    const auto tensor = parts.tensors.begin() + part % parts.tensors.size();
    std::string &content = tensor->content, &text = parts.metadata[part % parts.metadata.size()].content;
    if (edit == kOverwrite && !content.empty()) {
      const std::size_t at = 4 * place % content.size();
      or_notable(bytes, kNotableBytes).copy(content.data() + at, content.size() - at);
    } else if (edit == kResize) {
      content.resize(place % (content.size() + 17));
    } else if (edit == kRemove) {
      parts.tensors.erase(tensor);
    } else if (edit == kHeader) {
      edit_json(header.emplace(parts.header()), place, bytes);
    } else if (Json description = Json::parse(text, nullptr, false); !description.is_discarded()) {
      edit_json(description, place, bytes);
      text = description.dump();
    }
  }
  const std::string path = write("input", header ? parts.sealed(*header) : parts.sealed());
  if (header) ModelReader(path).summary();
  answers_of(path);
}

std::vector<std::string> model_seeds() {
  std::vector<std::string> seeds;
  for (char which = 0; which < kTinyModelCount; ++which) {
    for (const std::string& edits : {""s, "\0\3\4\0\1\n"s, "\0\20\0\0\xff\xff\x7f\x5e\n"s, "\1\2\10\0\n"s,
                                     "\3\6\2\0001\n"s, "\4\0\77\0[]"s})
      seeds.push_back(which + edits);
  }
  return seeds;
}

struct Served {
  server::Listener listener{{.port = 0}};  // Never started.
  server::Models models =
      server::load_models({write("shop", tiny_model(kTunedShop)), write("town", tiny_model(kTunedTown)),
                           write("cells", tiny_model(kTownOfCells))},
                          {});
  server::Api open{models, listener, "", 0, log}, guarded{models, listener, "secret", 0, log};

  static void log(const std::string& line) { throw std::logic_error(line); }
};

// An input is the lines of a target, a Host and an Authorization, and then the body.
void request(std::string_view input) {
  static Served served;
  server::Request request;
  for (std::string* field : {&request.path, &request.host, &request.authorization})
    *field = table::take_until(input, '\n');
  const std::string target = request.path;
  std::string_view query = target;
  request.path = table::take_until(query, '?');
  request.query = query;
  request.method = input.empty() ? "GET" : "POST";
  request.body = input;
  server::Api& api = request.authorization.empty() ? served.open : served.guarded;
  std::optional<server::Response> response = api.screen(request);
  if (!response) api.answer({{request, [&](server::Response given) { response = std::move(given); }}});
  require(response && response->status != 500, "a request gets an answer or is refused");
  require(response->type != "application/json" || Json::accept(response->body), "a response is JSON");
}

std::vector<std::string> request_seeds() {
  std::vector<std::string> seeds{
      "/healthz",
      "/metrics\nlocalhost:8080",
      "/v1/models\na.example\nBearer secret",
      "/nearest/v1/town/10,0.json?number=3&bearings=90,20&radiuses=unlimited",
      ("/route/v1/town/"
       "10,0;10.001,0.001;10.0018,0?steps=true&annotations=true&continue_straight=false&waypoints=0;1;2"),
      ("/route/v1/town/"
       "polyline(?_c%60|@gEgE)?alternatives=2&geometries=geojson&overview=full&depart=2024-05-06T08:00"),
      ("/table/v1/town/"
       "10,0;10.001,0.001?sources=0&annotations=duration,distance&fallback_speed=9&scale_factor=2"),
      "/match/v1/town/10,0;10.0018,0;10.0018,0.001?timestamps=0;20;40&steps=true&annotations=speed"};
  const std::string trip = R"("model":"town","edges":["00-10","10-20","20-21"])";
  const std::string fixes =
      R"("fixes":[{"lon":10,"lat":0,"time":0},{"lon":10.0018,"lat":0,"time":20},{"lon":10.0018,"lat":0.001}])";
  for (const auto& [query, fields] : std::vector<std::pair<std::string, std::string>>{
           {"recommend", R"("items":["i1","x","i2"],"k":3,"exclude_seen":true,"block":["i3"])"},
           {"recommend", R"("items":[],"k":200,"allow":["i1"],"categories":["wear"])"},
           {"similar", R"("item":"i1","k":2,"categories":["cook"],"model":"shop")"},
           {"explain", R"("items":["i1","i2","i1"])"},
           {"search", R"("text":"h a","k":2)"},
           {"next", trip + R"(,"to":"10.001,0.001")"},
           {"plan", R"("model":"town","from":"00-10","to":"10.001,0.0018","k":2,"shortest":true)"},
           {"plan",
            R"j("model":"town","from":"10,0","to":"20-21","via":["10.001,0"],"from_heading":90,)j"
            R"j("close_edges":["10-20"],"close_areas":["POLYGON ((9 1, 9 2, 8 1))"],"depart":"now")j"},
           {"matrix",
            R"("model":"town","from":["00-10","10.001,0.001"],"close_areas":["[[9,1],[9,2],[8,1]]"])"},
           {"time", trip + R"(,"depart":"2024-05-06T08:00","under_way":true)"},
           {"track", R"("model":"town","to":"10.001,0.0018","route":["00-10"],)" + fixes},
           {"audit", R"("model":"town","trips":[{"vehicle_id":"a",)" + fixes + "}]"},
           {"shortest", R"("model":"town","from":"00-10","to":"10.001,0.0018")"},
           {"sample", R"("model":"town","count":2,"seed":7,"from":null)"},
           {"score", trip},
           {"destination", trip + R"(,"k":2)"},
           {"match", R"("model":"town",)" + fixes},
           {"match", R"("model":"cells",)" + fixes},
           {"roads", R"("model":"town","west":9,"south":-1,"east":11,"north":1)"},
           {"roads", trip}}) {
    seeds.push_back(fmt::format("/v1/{}\n\n\n{{{}}}", query, fields));
    seeds.push_back(fmt::format("/v1/{0}/batch\n\n\n{{\"requests\":[{{{1}}},{{{1}}}]}}", query, fields));
  }
  return seeds;
}

}  // namespace

std::vector<Target> model_targets() {
  return {{"model", model, model_seeds()}, {"request", request, request_seeds()}};
}

}  // namespace onward::fuzz
