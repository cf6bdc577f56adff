#include "onward/table/byte_source.h"

#define ZLIB_CONST
#include <bzlib.h>
#include <iconv.h>
#include <zlib.h>
#include <zstd.h>

#include <cerrno>
#include <cstdio>
#include <span>
#include <string_view>

#include "onward/base/error.h"
#include "onward/table/limits.h"

namespace onward::table {
namespace {

// A source whose first bytes, which say what it holds, can be looked at before they are read.
class Peekable : public ByteSource {
 public:
  explicit Peekable(std::unique_ptr<ByteSource> source) : source_(std::move(source)), start_(10, '\0') {
    start_.resize(source_->read(start_.data(), start_.size()));
  }

  std::string_view start() const { return start_; }

  std::size_t read(char* buffer, std::size_t size) override {
    const std::size_t held = start_.copy(buffer, size);
    start_.erase(0, held);
    return held + source_->read(buffer + held, size - held);
  }

 private:
  std::unique_ptr<ByteSource> source_;
  std::string start_;
};

class File : public ByteSource {
 public:
  File(const std::string& path, std::string name)
      : name_(std::move(name)), file_(path == "-" ? stdin : std::fopen(path.c_str(), "rbe")) {
    if (file_ == nullptr) throw PathError("read", name_, errno);
  }
  ~File() override {
    if (file_ != stdin) std::fclose(file_);
  }

  std::size_t read(char* buffer, std::size_t size) override {
    const std::size_t got = std::fread(buffer, 1, size, file_);
    if (std::ferror(file_) != 0) throw PathError("read", name_, errno);
    return got;
  }

 private:
  std::string name_;
  std::FILE* file_;
};

// Drives a streaming decoder over another source.
class Decoder : public ByteSource {
 public:
  Decoder(std::unique_ptr<ByteSource> source, std::string name)
      : source_(std::move(source)), name_(std::move(name)) {}

  std::size_t read(char* buffer, std::size_t size) final {
    std::size_t filled = 0;
    while (filled < size && (!ready_.empty() || decode_more())) {
      const std::size_t copied = ready_.copy(buffer + filled, size - filled);
      ready_.remove_prefix(copied);
      filled += copied;
    }
    return filled;
  }

 protected:
  // Advances both arguments past what it used. Returns whether the data may end here.
  virtual bool decode(std::string_view& in, std::span<char>& out) = 0;

  [[noreturn]] void damaged(std::string_view cause) const {
    throw InputError("{} is damaged ({}); copy or export it again", name_, cause);
  }

 private:
  static constexpr std::size_t kBufferBytes = 64 << 10;

  bool decode_more() {
    for (std::span<char> out(output_);;) {
      const bool at_end = unread_.size() < 8 && !refill();
      if (at_end && unread_.empty() && whole_) return false;
      const std::size_t before = unread_.size();
      whole_ = decode(unread_, out);
      ready_ = {output_.data(), output_.size() - out.size()};
      check_expansion(bytes_in_ += before - unread_.size(), bytes_out_ += ready_.size(), name_);
      if (!ready_.empty()) return true;
      if (at_end && !whole_ && unread_.size() == before) damaged("it is cut off");
    }
  }

  bool refill() {
    const std::size_t kept = std::string(unread_).copy(input_.data(), unread_.size());
    unread_ = {input_.data(), kept + source_->read(input_.data() + kept, input_.size() - kept)};
    return unread_.size() > kept;
  }

  std::unique_ptr<ByteSource> source_;
  std::string name_;
  std::string input_ = std::string(kBufferBytes, '\0'), output_ = input_;
  std::string_view unread_, ready_;
  std::size_t bytes_in_ = 0, bytes_out_ = 0;
  bool whole_ = false;
};

class Gzip : public Decoder {
 public:
  Gzip(std::unique_ptr<ByteSource> source, std::string name) : Decoder(std::move(source), std::move(name)) {
    if (inflateInit2(&stream_, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  }
  ~Gzip() override { inflateEnd(&stream_); }

 private:
  bool decode(std::string_view& in, std::span<char>& out) override {
    stream_.next_in = reinterpret_cast<const Bytef*>(in.data());
    stream_.avail_in = in.size();
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = out.size();
    const int status = inflate(&stream_, Z_NO_FLUSH);
    in.remove_prefix(in.size() - stream_.avail_in);
    out = out.last(stream_.avail_out);
    if (status < 0 && status != Z_BUF_ERROR) damaged(stream_.msg != nullptr ? stream_.msg : zError(status));
    if (status == Z_STREAM_END) inflateReset(&stream_);  // Another member may follow.
    return status == Z_STREAM_END;
  }

  z_stream stream_{};
};

class Zstd : public Decoder {
 public:
  using Decoder::Decoder;
  ~Zstd() override { ZSTD_freeDStream(stream_); }

 private:
  bool decode(std::string_view& in, std::span<char>& out) override {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t status = ZSTD_decompressStream(stream_, &to, &from);
    if (ZSTD_isError(status) != 0) damaged(ZSTD_getErrorName(status));
    in.remove_prefix(from.pos);
    out = out.subspan(to.pos);
    return status == 0;
  }

  ZSTD_DStream* stream_ = ZSTD_createDStream();
};

class Bzip2 : public Decoder {
 public:
  using Decoder::Decoder;
  ~Bzip2() override { BZ2_bzDecompressEnd(&stream_); }

 private:
  bool decode(std::string_view& in, std::span<char>& out) override {
    if (stream_.state == nullptr && BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
    stream_.next_in = const_cast<char*>(in.data());
    stream_.avail_in = in.size();
    stream_.next_out = out.data();
    stream_.avail_out = out.size();
    const int status = BZ2_bzDecompress(&stream_);
    in.remove_prefix(in.size() - stream_.avail_in);
    out = out.last(stream_.avail_out);
    if (status < 0) damaged("it is not valid bzip2");
    if (status == BZ_STREAM_END) BZ2_bzDecompressEnd(&stream_);  // Another stream may follow.
    return status == BZ_STREAM_END;
  }

  bz_stream stream_{};
};

class Utf16 : public Decoder {
 public:
  using Decoder::Decoder;
  ~Utf16() override { iconv_close(converter_); }

 private:
  bool decode(std::string_view& in, std::span<char>& out) override {
    char *from = const_cast<char*>(in.data()), *to = out.data();
    std::size_t from_left = in.size(), to_left = out.size();
    const bool stopped = iconv(converter_, &from, &from_left, &to, &to_left) == static_cast<std::size_t>(-1);
    if (stopped && errno != E2BIG && errno != EINVAL) damaged("it is not valid UTF-16");
    in = {from, from_left};
    out = {to, to_left};
    return in.empty();
  }

  iconv_t converter_ = iconv_open("UTF-8", "UTF-16");
};

using Wrap = std::unique_ptr<ByteSource> (*)(std::unique_ptr<ByteSource>, const std::string& name);

template <class Kind>
std::unique_ptr<ByteSource> wrap(std::unique_ptr<ByteSource> source, const std::string& name) {
  return std::make_unique<Kind>(std::move(source), name);
}

Wrap unpacker_for(std::string_view start) {
  if (start.starts_with("\x1F\x8B")) return wrap<Gzip>;
  if (start.starts_with("\x28\xB5\x2F\xFD") || start.starts_with("\x50\x2A\x4D\x18")) return wrap<Zstd>;
  // Its first letters alone could start a text, so the mark of its first block counts too.
  return start.starts_with("BZh") && start.find("1AY&SY") == 4 ? wrap<Bzip2> : nullptr;
}

}  // namespace

void check_expansion(std::size_t packed, std::size_t unpacked, const std::string& name_in_messages) {
  if (unpacked <= std::max(kFreeExpansionBytes, packed * kMaxExpansion)) return;
  throw InputError("{} unpacks to more than {} times its size, the limit; if you trust it, unpack it first",
                   name_in_messages, kMaxExpansion);
}

std::unique_ptr<ByteSource> open_bytes(const std::string& path, const std::string& name_in_messages) {
  auto bytes = std::make_unique<Peekable>(std::make_unique<File>(path, name_in_messages));
  if (const Wrap unpack = unpacker_for(bytes->start()))
    bytes = std::make_unique<Peekable>(unpack(std::move(bytes), name_in_messages));
  if (bytes->start().starts_with("\xFF\xFE") || bytes->start().starts_with("\xFE\xFF")) {
    return std::make_unique<Utf16>(std::move(bytes), name_in_messages);
  }
  return bytes;
}

}  // namespace onward::table
