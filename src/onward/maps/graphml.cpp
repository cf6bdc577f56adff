#include "onward/maps/graphml.h"

#include <algorithm>
#include <map>
#include <pugixml.hpp>

#include "onward/base/error.h"
#include "onward/network/builder.h"
#include "onward/table/number.h"
#include "onward/table/text.h"

namespace onward {
namespace {

class GraphmlReader {
 public:
  GraphmlReader(pugi::xml_node root, const Profile& profile)
      : graph_(root.child("graph")), builder_(profile) {
    for (const pugi::xml_node key : root.children("key")) {
      key_names_[key.attribute("id").value()] = key.attribute("attr.name").value();
    }
  }

  Network read() && {
    for (const pugi::xml_node node : graph_.children("node")) read_node(node);
    const bool keep_ids = ids_are_distinct();
    for (const pugi::xml_node edge : graph_.children("edge")) read_edge(edge, keep_ids);
    if (builder_.edge_count() == 0) throw InputError("the graph has no edges");
    builder_.check_metres("length");
    return std::move(builder_).build();
  }

 private:
  std::string_view value(pugi::xml_node element, std::string_view name) const {
    for (const pugi::xml_node data : element.children("data")) {
      const auto key = key_names_.find(data.attribute("key").value());
      if (key != key_names_.end() && key->second == name) return table::trim(data.text().get());
    }
    return "";
  }

  std::optional<double> number(pugi::xml_node element, std::string_view name) const {
    const std::string_view text = value(element, name);
    const auto parsed = table::parse_number(text);
    if (!parsed && !text.empty()) throw InputError("{} {} is not a number", name, table::excerpt(text));
    return parsed;
  }

  bool is_directed(pugi::xml_node edge) const {
    return edge.attribute("directed")
        .as_bool(graph_.attribute("edgedefault").value() != std::string_view("undirected"));
  }

  bool ids_are_distinct() const {
    Vocabulary ids;
    for (const pugi::xml_node edge : graph_.children("edge")) {
      const std::string_view id = edge.attribute("id").value();
      if (id.empty() || ids.find(id) || !is_directed(edge)) return false;
      ids.add(id);
    }
    return true;
  }

  void read_node(pugi::xml_node node) {
    const auto x = number(node, "x"), y = number(node, "y");
    if (!x || !y) return;
    const std::string_view id = node.attribute("id").value();
    if (!in_degrees({*x, *y})) throw InputError("node {}: {}", id, why_not_degrees({*x, *y}));
    if (!builder_.place_node(id, {*x, *y}))
      throw InputError("node {} is listed twice, at different places", id);
  }

  void read_edge(pugi::xml_node element, bool keep_id) {
    std::string id = keep_id ? element.attribute("id").value() : std::to_string(builder_.edge_count());
    const std::string_view wkt = value(element, "geometry");
    if (!parse_lines(wkt, shape_))
      throw InputError("geometry {} is not a WKT LINESTRING", table::excerpt(wkt));
    EdgeRecord edge{id,
                    element.attribute("source").value(),
                    element.attribute("target").value(),
                    shape_.values,
                    number(element, "length"),
                    value(element, "highway"),
                    value(element, "osmid"),
                    value(element, "name"),
                    parse_speed_limit(value(element, "maxspeed"))};
    // OSMnx's undirected graphs keep a one-way street's direction in `from` and `to`.
    const bool one_way = !is_directed(element) && parse_oneway(value(element, "oneway")) == Flow::kForward;
    if (one_way && value(element, "from") == edge.to_node) std::swap(edge.from_node, edge.to_node);
    builder_.add_edge(edge);
    if (one_way || is_directed(element)) return;
    edge.id = id = std::to_string(builder_.edge_count());
    std::swap(edge.from_node, edge.to_node);
    std::ranges::reverse(shape_.values);
    builder_.add_edge(edge);
  }

  pugi::xml_node graph_;
  std::map<std::string_view, std::string_view> key_names_;
  NetworkBuilder builder_;
  Jagged<LonLat> shape_;
};

}  // namespace

Network read_graphml(table::TextStream& text, const Profile& profile) {
  std::string xml = text.read_all();
  pugi::xml_document document;
  const auto parsed =
      document.load_buffer_inplace(xml.data(), xml.size(), pugi::parse_default, pugi::encoding_utf8);
  try {
    if (!parsed)
      throw InputError("the XML is damaged at byte {} ({}); save it again", parsed.offset,
                       parsed.description());
    return GraphmlReader(document.child("graphml"), profile).read();
  } catch (const InputError& error) {
    throw InputError("{}: {}", text.name(), error.what());
  }
}

}  // namespace onward
