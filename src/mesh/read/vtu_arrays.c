/* A binary array is a header and its bytes. Plain, the header is their count. Deflated, it is the count of blocks, the
 * size of a whole block, the size of the last (0 if whole), and the deflated size of each. */
#include "mesh/read/vtu_arrays.h"

#include <string.h>
#include <zlib.h>

/* Real meshes deflate to about one number a byte. Past this, a small file could claim a great deal of memory. */
enum { NUMBERS_PER_BYTE = 16, SPARE_NUMBERS = 1 << 21 };

typedef struct stream {
    ts_vtu_decoder *decoder;
    ts_pool *pool;
    const char *at;
    bool is_base64;
    uint32_t bits; /* decoded and not yet taken */
    int bit_count;
} stream;

static ts_status damaged(const stream *in, const char *cause) {
    return TS_SCAN_FAIL(in->decoder->file, "this array %s: the file is cut off or damaged, so copy or export it again",
                        cause);
}

static ts_status spend(ts_vtu_decoder *decoder, size_t numbers) {
    size_t allowed = NUMBERS_PER_BYTE * (size_t)(decoder->file->end - decoder->file->begin) + SPARE_NUMBERS;
    if (numbers > allowed - decoder->decoded)
        return TS_SCAN_FAIL(
            decoder->file,
            "the arrays expand to over %d numbers for each byte of the file: save it without compression",
            NUMBERS_PER_BYTE);
    decoder->decoded += numbers;
    return TS_OK;
}

/* Writers pad after the header or do not, so padding may stand anywhere. */
static ts_status decode_base64(stream *in, char *bytes, size_t count) {
    static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint8_t value_after[UINT8_MAX + 1] = {0};
    for (uint8_t value = 0; value < 64; value++)
        value_after[(unsigned char)alphabet[value]] = value + 1;
    stream now = *in;
    for (const char *end = in->decoder->file->end; count > 0; now.at++) {
        unsigned char letter = now.at < end ? (unsigned char)*now.at : '<';
        if (value_after[letter]) {
            now.bits = now.bits << 6 | (value_after[letter] - 1U);
            now.bit_count += 6;
        } else if (letter == '=') {
            now.bit_count = 0;
        } else if (letter > ' ') {
            return damaged(in, letter == '<' ? "ends early" : "is not base64");
        }
        if (now.bit_count >= 8) {
            now.bit_count -= 8;
            *bytes++ = (char)(now.bits >> now.bit_count);
            count--;
        }
    }
    *in = now;
    return TS_OK;
}

static ts_scanner scanner_over(const ts_scanner *file, const char *bytes, size_t count) {
    return (ts_scanner){.begin = bytes,
                        .at = bytes,
                        .end = bytes + count,
                        .is_binary = true,
                        .is_big_endian = file->is_big_endian,
                        .error = file->error};
}

static ts_status take(stream *in, size_t count, size_t size, ts_scanner *taken) {
    const ts_scanner *file = in->decoder->file;
    const char *start = in->at;
    if (count > (size_t)(file->end - start) / size)
        return damaged(in, "is larger than the rest of the file");
    if (in->is_base64) {
        char *bytes;
        TS_NEW(in->pool, bytes, count * size, file->error);
        TS_TRY(decode_base64(in, bytes, count * size));
        *taken = scanner_over(file, bytes, count * size);
    } else {
        *taken = scanner_over(file, start, count * size);
        in->at += count * size;
    }
    return spend(in->decoder, (size_t)(in->at - start)); /* since arrays can claim the same bytes */
}

static ts_status next_size(const stream *in, ts_scanner *header, size_t *size) {
    int64_t value;
    TS_TRY(ts_scan_integer(header, in->decoder->header_type, &value));
    *size = (size_t)value;
    return TS_OK;
}

static ts_status inflate_blocks(stream *in, ts_scanner *sizes, size_t block_size, char *bytes, size_t total) {
    for (size_t done = 0; done < total; done += block_size) {
        size_t deflated_size, expected = total - done < block_size ? total - done : block_size;
        ts_scanner deflated;
        TS_TRY(next_size(in, sizes, &deflated_size));
        TS_TRY(take(in, deflated_size, 1, &deflated));
        uLongf size = expected;
        if (uncompress((Bytef *)bytes + done, &size, (const Bytef *)deflated.at, deflated_size) != Z_OK ||
            size != expected)
            return damaged(in, "does not inflate to its stated size");
    }
    return TS_OK;
}

static ts_status take_deflated(stream *in, size_t block_count, ts_vtk_array *array) {
    size_t width = ts_number_size(in->decoder->header_type), block_size, last_size, total = 0;
    ts_scanner header, sizes;
    TS_TRY(take(in, 2, width, &header));
    TS_TRY(next_size(in, &header, &block_size));
    TS_TRY(next_size(in, &header, &last_size));
    TS_TRY(take(in, block_count, width, &sizes));
    if (block_count && (last_size > block_size || __builtin_mul_overflow(block_count, block_size, &total)))
        return damaged(in, "has impossible block sizes");
    total -= block_count && last_size ? block_size - last_size : 0;
    TS_TRY(spend(in->decoder, total / ts_number_size(array->type)));
    char *bytes;
    TS_NEW(in->pool, bytes, total, in->decoder->file->error);
    array->data = scanner_over(in->decoder->file, bytes, total);
    return inflate_blocks(in, &sizes, block_size, bytes, total);
}

ts_status ts_vtu_decode(ts_vtu_decoder *decoder, const ts_vtu_array *source, ts_pool *pool, ts_vtk_array *array) {
    ts_scanner *file = decoder->file;
    stream in = {.decoder = decoder, .pool = pool, .at = source->text ? source->text : file->end, .is_base64 = true};
    *array = (ts_vtk_array){.type = source->type};
    if (!source->tag)
        return TS_OK;
    file->at = source->tag;
    if (source->format == TS_VTU_ASCII) {
        const char *end = memchr(in.at, '<', (size_t)(file->end - in.at));
        array->data =
            (ts_scanner){.begin = file->begin, .at = in.at, .end = end ? end : file->end, .error = file->error};
        return TS_OK;
    }
    if (decoder->compressor == TS_VTU_OTHER)
        return TS_SCAN_FAIL(file, "only zlib compression is supported: save the file with zlib or none");
    if (source->format == TS_VTU_APPENDED) {
        if (!decoder->appended || source->offset > (size_t)(file->end - decoder->appended))
            return damaged(&in, "starts beyond the appended data");
        in.at = decoder->appended + source->offset;
        in.is_base64 = !decoder->is_appended_raw;
    }
    ts_scanner header;
    size_t count;
    TS_TRY(take(&in, 1, ts_number_size(decoder->header_type), &header));
    TS_TRY(next_size(&in, &header, &count));
    return decoder->compressor == TS_VTU_ZLIB ? take_deflated(&in, count, array) : take(&in, count, 1, &array->data);
}
