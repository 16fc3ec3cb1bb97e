// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <iconv.h>
#include <lzma.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "trace/decode.h"

/* Four times what xz -9 needs. */
#define XZ_MAX_MEMORY	(260 << 20)

struct decoder {
	FILE *source;
	/* Decodes some of the input. Returns 0 or a negative errno. */
	int (*step)(struct decoder *decoder, char **out, size_t *room);
	lzma_stream xz;
	iconv_t utf16;
	bool done;
	char *next;
	size_t left;
	char input[1 << 16];
};

static int xz_step(struct decoder *decoder, char **out, size_t *room)
{
	lzma_stream *xz = &decoder->xz;
	lzma_ret ret;

	xz->next_in = (uint8_t *)decoder->next;
	xz->avail_in = decoder->left;
	xz->next_out = (uint8_t *)*out;
	xz->avail_out = *room;
	ret = lzma_code(xz, feof(decoder->source) ? LZMA_FINISH : LZMA_RUN);
	decoder->next = (char *)xz->next_in;
	decoder->left = xz->avail_in;
	*out = (char *)xz->next_out;
	*room = xz->avail_out;
	decoder->done = ret == LZMA_STREAM_END;
	if (ret == LZMA_MEM_ERROR || ret == LZMA_MEMLIMIT_ERROR)
		return -ENOMEM;
	return ret == LZMA_OK || decoder->done ? 0 : -EBADMSG;
}

static int utf16_step(struct decoder *decoder, char **out, size_t *room)
{
	bool at_end = feof(decoder->source);

	if (iconv(decoder->utf16, &decoder->next, &decoder->left, out, room) != (size_t)-1) {
		decoder->done = at_end;
		return 0;
	}
	return errno == E2BIG || (errno == EINVAL && !at_end) ? 0 : -EBADMSG;
}

/* stdio asks for a whole buffer, so there is room for any one character. */
static ssize_t decoder_read(void *cookie, char *buffer, size_t size)
{
	struct decoder *decoder = cookie;
	char *out = buffer;

	while (out == buffer && !decoder->done) {
		/* What is left may be part of a character. */
		if (decoder->left < 4) {
			decoder->next = memmove(decoder->input, decoder->next, decoder->left);
			decoder->left += fread(decoder->input + decoder->left, 1,
					       sizeof(decoder->input) - decoder->left,
					       decoder->source);
			if (ferror(decoder->source))
				return -1;
		}
		/* The text before a fault goes out first; the fault then comes again. */
		errno = -decoder->step(decoder, &out, &size);
		if (errno && out == buffer)
			return -1;
	}
	return out - buffer;
}

static int decoder_close(void *cookie)
{
	struct decoder *decoder = cookie;

	if (decoder->step == xz_step)
		lzma_end(&decoder->xz);
	else
		iconv_close(decoder->utf16);
	free(decoder);
	return 0;
}

static FILE *decoder_open(struct decoder *decoder, FILE *source)
{
	cookie_io_functions_t calls = { .read = decoder_read, .close = decoder_close };
	FILE *stream = fopencookie(decoder, "r", calls);

	decoder->source = source;
	decoder->next = decoder->input;
	if (!stream)
		decoder_close(decoder);
	return stream;
}

FILE *decode_xz(FILE *source)
{
	struct decoder *decoder = calloc(1, sizeof(*decoder));

	if (!decoder || lzma_stream_decoder(&decoder->xz, XZ_MAX_MEMORY, LZMA_CONCATENATED)) {
		free(decoder);
		errno = ENOMEM;
		return NULL;
	}
	decoder->step = xz_step;
	return decoder_open(decoder, source);
}

FILE *decode_utf16(FILE *source)
{
	struct decoder *decoder = calloc(1, sizeof(*decoder));

	if (!decoder)
		return NULL;
	decoder->utf16 = iconv_open("UTF-8", "UTF-16");
	if (decoder->utf16 == (iconv_t)-1) {
		free(decoder);
		return NULL;
	}
	decoder->step = utf16_step;
	return decoder_open(decoder, source);
}
