# SPDX-License-Identifier: GPL-2.0-only
# The naive model of placement. Its users add -Itools.

MODEL_OBJS := $(call objects,tools/model/model.c)
