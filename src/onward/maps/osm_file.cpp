// The only file that includes libosmium, which is slow to compile.

#include "onward/maps/osm_file.h"

#include <arpa/inet.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <osmium/io/pbf_input.hpp>
#include <osmium/io/xml_input.hpp>

#include "onward/base/error.h"
#include "onward/base/parallel.h"
#include "onward/table/byte_source.h"

namespace onward {
namespace {

// Stands in for libosmium's decompressors, which set no limit. Its bzip2 also loses the last streams of what
// pbzip2 writes.
class Unpacker : public osmium::io::Decompressor {
 public:
  explicit Unpacker(int descriptor)
      : file_(descriptor), bytes_(table::open_bytes(fmt::format("/proc/self/fd/{}", descriptor), "it")) {}

  std::string read() override {
    std::string output(input_buffer_size, '\0');
    output.resize(bytes_->read(output.data(), output.size()));
    return output;
  }

  void close() override { file_.close(); }

 private:
  osmium::io::NoDecompressor file_;
  std::unique_ptr<table::ByteSource> bytes_;
};

// Adds up the sizes that the blocks of a PBF file declare, since libosmium unpacks many of them at once.
void check_pbf_expansion(const std::string& path) {
  constexpr protozero::pbf_tag_type kDataSize = 3, kRawSize = 2;
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  const auto read = [&](std::size_t count) {
    if (count > osmium::io::detail::max_uncompressed_blob_size)
      throw osmium::pbf_error("a block is too large");
    bytes.resize(count);
    return static_cast<bool>(file.read(bytes.data(), std::ssize(bytes)));
  };
  const auto field = [&](protozero::pbf_tag_type tag) {
    std::size_t value = 0;
    for (protozero::pbf_reader message(bytes); message.next(tag, protozero::pbf_wire_type::varint);)
      value = message.get_uint32();
    return value;
  };
  std::size_t unpacked = 0;
  for (std::uint32_t length = 0; file.read(reinterpret_cast<char*>(&length), sizeof length);) {
    if (read(ntohl(length)) && read(field(kDataSize))) unpacked += field(kRawSize);
  }
  table::check_expansion(std::filesystem::file_size(path), unpacked, "it");
}

Tags tags_of(const osmium::OSMObject& object) {
  return [&object](const char* key) { return std::string_view(object.tags().get_value_by_key(key, "")); };
}

void add_way(const osmium::Way& way, OsmRoads& roads) {
  const Tags tags = tags_of(way);
  const Directions directions = drivable_directions(tags);
  if (!directions.forward && !directions.backward) return;
  OsmRoads::Way road{way.id(), directions, std::string(tags("highway")), std::string(tags("name")), {}};
  for (const osmium::NodeRef& node : way.nodes()) {
    if (road.nodes.empty() || road.nodes.back() != node.ref()) road.nodes.push_back(node.ref());
  }
  roads.ways.push_back(std::move(road));
}

void add_restriction(const osmium::Relation& relation, OsmRoads& roads) {
  const std::string_view kind = turn_restriction(tags_of(relation));
  if (kind.empty()) return;
  Restriction& restriction = roads.restrictions.emplace_back();
  restriction.only = kind.starts_with("only_");
  for (const osmium::RelationMember& member : relation.members()) {
    const std::string_view role = member.role();
    const std::string id = std::to_string(member.ref());
    if (member.type() == osmium::item_type::node && role == "via") restriction.via_node = id;
    if (member.type() != osmium::item_type::way) continue;
    if (role == "from") restriction.from.push_back(id);
    if (role == "via") restriction.via_ways.push_back(id);
    if (role == "to") restriction.to.push_back(id);
  }
}

// Merged extracts hold some ways twice.
void list_nodes(OsmRoads& roads) {
  std::ranges::stable_sort(roads.ways, {}, &OsmRoads::Way::id);
  const auto same_id = [](const auto& a, const auto& b) { return a.id == b.id; };
  roads.ways.erase(std::unique(roads.ways.begin(), roads.ways.end(), same_id), roads.ways.end());
  std::vector<std::int64_t> ids;
  for (const OsmRoads::Way& way : roads.ways) ids.insert(ids.end(), way.nodes.begin(), way.nodes.end());
  std::ranges::sort(ids);
  for (const std::int64_t id : ids) {
    if (!roads.nodes.empty() && roads.nodes.back().id == id) {
      roads.nodes.back().shared = true;
    } else {
      roads.nodes.push_back({id});
    }
  }
}

void place_node(const osmium::Node& node, OsmRoads& roads) {
  const std::size_t at = roads.find_node(node.id());
  if (at == roads.nodes.size() || roads.nodes[at].id != node.id() || !node.location().valid()) return;
  roads.nodes[at].place = LonLat{node.location().lon(), node.location().lat()};
  roads.nodes[at].barrier = !node.tags().empty() && blocks_cars(tags_of(node));
}

OsmRoads read_twice(const osmium::io::File& file) {
  OsmRoads roads;
  osmium::thread::Pool pool(static_cast<int>(thread_count()));
  osmium::io::Reader ways(file, osmium::osm_entity_bits::way | osmium::osm_entity_bits::relation,
                          osmium::io::read_meta::no, pool);
  while (const osmium::memory::Buffer buffer = ways.read()) {
    for (const osmium::Way& way : buffer.select<osmium::Way>()) add_way(way, roads);
    for (const osmium::Relation& relation : buffer.select<osmium::Relation>())
      add_restriction(relation, roads);
  }
  list_nodes(roads);
  osmium::io::Reader nodes(file, osmium::osm_entity_bits::node, osmium::io::read_meta::no, pool);
  while (const osmium::memory::Buffer buffer = nodes.read()) {
    for (const osmium::Node& node : buffer.select<osmium::Node>()) place_node(node, roads);
  }
  return roads;
}

}  // namespace

std::size_t OsmRoads::find_node(std::int64_t id) const {
  return std::ranges::lower_bound(nodes, id, {}, &Node::id) - nodes.begin();
}

OsmRoads read_osm_roads(const std::string& path, const std::string& format) {
  [[maybe_unused]] static const bool registered =
      osmium::io::CompressionFactory::instance().register_compression(
          osmium::io::file_compression::gzip, nullptr, [](int file) { return new Unpacker(file); }, nullptr);
  try {
    if (format == "pbf") check_pbf_expansion(path);
    // libosmium would hand a path that starts with "http:" to curl.
    return read_twice(osmium::io::File(std::filesystem::absolute(path), format));
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    throw InputError("{} cannot be read as OpenStreetMap ({}); download or export it again", path,
                     error.what());
  }
}

}  // namespace onward
