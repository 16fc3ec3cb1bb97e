/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of the picture of a replay: svg.c has the frame, the others the blocks. */
#ifndef CLI_SVG_H
#define CLI_SVG_H

#include "cli/replay.h"

/* In pixels. Inside the plot, x runs right from 0 and y down from 0. */
#define PLOT_WIDTH	860
#define PLOT_HEIGHT	400

#define SIZE_CLASSES	5

extern const struct size_class {
	uint64_t largest;
	const char *name;
	const char *colour;
} size_classes[SIZE_CLASSES];

struct plot {
	FILE *file;
	const struct replay *replay;
	uint64_t ops;		/* at the right edge; at least 1 */
	uint64_t bytes;		/* at the top edge */
};

/* A block, for as long as it keeps its place and its size. */
struct span {
	uint64_t from, to;	/* operations */
	uint64_t start, bytes;	/* header included */
	uint64_t requested;
	int size_class;
};

static inline double plot_x(const struct plot *plot, double op)
{
	return op * PLOT_WIDTH / plot->ops;
}

static inline double plot_y(const struct plot *plot, double offset)
{
	return PLOT_HEIGHT - offset * PLOT_HEIGHT / plot->bytes;
}

/* svg-spans.c */
void each_span(const struct replay *replay, void (*visit)(const struct span *span, void *context),
	       void *context);

/* svg-spans.c: a rectangle for each span. */
void draw_spans(struct plot *plot);

/* svg-cells.c: a grid of cells, whose size in bytes does not depend on the trace. */
void draw_cells(const struct plot *plot);

#endif
