// The only file that includes libosmium, which is slow to compile.

#include "onward/maps/osm_file.h"
#include "onward/base/os.h"

#include <arpa/inet.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <osmium/io/pbf_input.hpp>
#include <osmium/io/xml_input.hpp>
#include <unordered_map>

#include "onward/base/error.h"
#include "onward/base/parallel.h"
#include "onward/table/byte_source.h"
#include "onward/table/text.h"

namespace onward {
namespace {

// JOSM keeps what its user deleted, as action='delete', which libosmium does not know. Each such element
// gets visible='false' in its place, and loses its own `visible`. The text must not end inside a tag.
void hide_deleted(std::string& xml) {
  constexpr std::string_view kAction = "action=", kHidden = "visible='false'";
  const std::string_view text = xml;
  for (std::size_t at = 0;
       const void* found = memmem(xml.data() + at, xml.size() - at, kAction.data(), kAction.size());) {
    const std::size_t action = static_cast<const char*>(found) - xml.data();
    at = action + kAction.size();
    if (text.substr(at, 8) != "'delete'" && text.substr(at, 8) != R"("delete")") continue;
    const std::size_t begin = text.rfind('<', at);
    if (begin == std::string_view::npos) return;
    at = std::min(text.find('<', at), text.size());
    const std::string_view tag = text.substr(begin, at - begin);
    if (!tag.starts_with("<node") && !tag.starts_with("<way") && !tag.starts_with("<relation")) continue;
    if (const std::size_t own = tag.find("visible="); own != std::string_view::npos) xml[begin + own] = '_';
    std::ranges::copy(kHidden, xml.begin() + action);
  }
}

// Stands in for libosmium's decompressors, which set no limit. Its bzip2 also loses the last streams of what
// pbzip2 writes. All XML passes through here, since libosmium overlooks a server's word that it gave up.
class Unpacker : public osmium::io::Decompressor {
 public:
  explicit Unpacker(int descriptor)
      : file_(descriptor), bytes_(table::open_bytes(os::path_of(descriptor), "it")) {}

  std::string read() override {
    std::string output = read_whole_tags();
    hide_deleted(output);
    if (output.empty()) refuse_unfinished();
    tail_.append(output, output.size() - std::min(output.size(), kTailBytes));
    if (tail_.size() > kTailBytes) tail_.erase(0, tail_.size() - kTailBytes);
    return output;
  }

  void close() override { file_.close(); }

 private:
  static constexpr std::size_t kTailBytes = 4096;

  std::string read_whole_tags() {
    std::string text = std::exchange(last_tag_, {});
    std::size_t size = text.size();
    text.resize(size + input_buffer_size);
    while (size < text.size()) {
      const std::size_t count = bytes_->read(text.data() + size, text.size() - size);
      if (count == 0) return text.erase(size);
      size += count;
    }
    if (const std::size_t last = text.rfind('<'); last != 0 && last != std::string::npos) {
      last_tag_ = text.substr(last);
      text.resize(last);
    }
    return text;
  }

  // Overpass and the editing API end a partial answer with well-formed XML.
  void refuse_unfinished() const {
    for (const std::string_view tag : {"<remark>", "<error>"}) {
      for (std::size_t at = tail_.find(tag); at != std::string::npos; at = tail_.find(tag, at + 1)) {
        std::string_view rest = std::string_view(tail_).substr(at + tag.size());
        const std::string_view message = table::trim(table::take_until(rest, '<'));
        if (tag == "<error>" || message.find("error") != std::string_view::npos)
          throw InputError("it is incomplete, as the server reported {}", table::excerpt(message));
      }
    }
  }

  std::string tail_, last_tag_;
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
  Tags tags;
  tags.pairs.reserve(16);
  for (const osmium::Tag& tag : object.tags()) tags.pairs.emplace_back(tag.key(), tag.value());
  return tags;
}

// Overpass's `out geom` and `osmium add-locations-to-ways` put the places into the ways. Those go to
// `placed`.
void add_way(const osmium::Way& way, OsmRoads& roads, std::vector<osmium::NodeRef>& placed) {
  if (!way.tags().has_key("highway")) return;  // Most ways are buildings and the like.
  const Tags tags = tags_of(way);
  const Directions directions = drivable_directions(tags);
  if (directions.access() == 0 && !is_street(tags)) return;
  OsmRoads::Way road{way.id(), directions, std::string(tags("highway")), std::string(tags("name")), {}};
  for (const osmium::NodeRef& node : way.nodes()) {
    if (road.nodes.empty() || road.nodes.back() != node.ref()) road.nodes.push_back(node.ref());
    if (node.location().valid()) placed.push_back(node);
  }
  roads.ways.push_back(std::move(road));
}

void add_restriction(const osmium::Relation& relation, Access vehicle, OsmRoads& roads) {
  const std::string_view kind = turn_restriction(tags_of(relation), vehicle);
  if (kind.empty()) return;
  Restriction& restriction = roads.restrictions.emplace_back();
  restriction.only = kind.starts_with("only_");
  restriction.no_u_turn = kind == "no_u_turn";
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

void list_nodes(OsmRoads& roads) {
  std::ranges::sort(roads.ways, {}, &OsmRoads::Way::id);
  std::vector<std::pair<std::int64_t, bool>> passes;  // Those of ways that are closed to all sort last.
  for (const OsmRoads::Way& way : roads.ways) {
    for (const std::int64_t id : way.nodes) passes.emplace_back(id, way.directions.access() == 0);
  }
  std::ranges::sort(passes);
  for (const auto& [id, closed] : passes) {
    if (!roads.nodes.empty() && roads.nodes.back().id == id) {
      roads.nodes.back().junction = true;
      if (!closed) roads.nodes.back().shared = true;
    } else {
      roads.nodes.push_back({id});
    }
  }
}

std::optional<LonLat> place_of(osmium::Location location) {
  return location.valid() ? std::optional(LonLat{location.lon(), location.lat()}) : std::nullopt;
}

void place_node(const osmium::Node& node, OsmRoads& roads) {
  const std::size_t at = roads.find_node(node.id());
  if (at == roads.nodes.size() || roads.nodes[at].id != node.id()) return;
  OsmRoads::Node& kept = roads.nodes[at];
  if (node.version() < kept.version) return;
  kept.version = node.version();
  if (node.location().valid() || !node.visible())
    kept.place = node.visible() ? place_of(node.location()) : std::nullopt;
  kept.stopped = node.tags().empty() ? 0 : stopped_vehicles(tags_of(node));
}

class OsmReader {
 public:
  OsmReader(osmium::io::File file, Access vehicle) : file_(std::move(file)), vehicle_(vehicle) {}

  OsmRoads read() && {
    if (!read_if_each_is_listed_once()) read_newest_versions();
    list_nodes(roads_);
    for (const osmium::NodeRef& node : placed_)
      roads_.nodes[roads_.find_node(node.ref())].place = place_of(node.location());
    for_each(osmium::osm_entity_bits::node, [&](const osmium::OSMObject& node) {
      place_node(static_cast<const osmium::Node&>(node), roads_);
    });
    return std::move(roads_);
  }

 private:
  static constexpr auto kWaysAndRelations = osmium::osm_entity_bits::way | osmium::osm_entity_bits::relation;

  template <class Visit>
  void for_each(osmium::osm_entity_bits::type kinds, const Visit& visit) {
    osmium::io::Reader reader(file_, kinds, pool_);
    while (const osmium::memory::Buffer buffer = reader.read()) {
      for (const osmium::OSMObject& object : buffer.select<osmium::OSMObject>()) visit(object);
    }
  }

  void add(const osmium::OSMObject& object) {
    if (!object.visible()) return;
    if (object.type() == osmium::item_type::way) {
      add_way(static_cast<const osmium::Way&>(object), roads_, placed_);
    } else {
      add_restriction(static_cast<const osmium::Relation&>(object), vehicle_, roads_);
    }
  }

  // Rising ids prove that, and most files have them.
  bool read_if_each_is_listed_once() {
    bool rising = true;
    std::pair<osmium::item_type, std::int64_t> last{};
    for_each(kWaysAndRelations, [&](const osmium::OSMObject& object) {
      const std::pair key(object.type(), object.id());
      rising = rising && std::exchange(last, key) < key;
      if (rising) add(object);
    });
    return rising;
  }

  // History files and merged extracts list an object several times, and its newest version may be no road.
  void read_newest_versions() {
    roads_ = {};
    placed_.clear();
    std::unordered_map<std::int64_t, std::uint32_t> ways, relations;
    const auto newest = [&](const osmium::OSMObject& object) -> std::uint32_t& {
      return (object.type() == osmium::item_type::way ? ways : relations)[object.id()];
    };
    for_each(kWaysAndRelations, [&](const osmium::OSMObject& object) {
      newest(object) = std::max(newest(object), object.version());
    });
    for_each(kWaysAndRelations, [&](const osmium::OSMObject& object) {
      if (object.version() != newest(object)) return;
      add(object);
      ++newest(object);  // So that a copy is passed over.
    });
  }

  osmium::io::File file_;
  Access vehicle_;
  osmium::thread::Pool pool_{static_cast<int>(thread_count())};
  OsmRoads roads_;
  std::vector<osmium::NodeRef> placed_;
};

}  // namespace

std::size_t OsmRoads::find_node(std::int64_t id) const {
  return std::ranges::lower_bound(nodes, id, {}, &Node::id) - nodes.begin();
}

OsmRoads read_osm_roads(const std::string& path, OsmFormat format, Access vehicle) {
  [[maybe_unused]] static const bool registered =
      osmium::io::CompressionFactory::instance().register_compression(
          osmium::io::file_compression::gzip, nullptr, [](int file) { return new Unpacker(file); }, nullptr);
  try {
    if (format == OsmFormat::kPbf) check_pbf_expansion(path);
    // libosmium would hand a path that starts with "http:" to curl.
    return OsmReader(osmium::io::File(std::filesystem::absolute(path),
                                      format == OsmFormat::kPbf ? "pbf" : "osm.gz"),
                     vehicle)
        .read();
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    throw InputError("{} cannot be read as OpenStreetMap ({}); download or export it again", path,
                     error.what());
  }
}

}  // namespace onward
