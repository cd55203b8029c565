#include "cli/command.h"

static int run(const PsArguments *arguments)
{
    return ps_report_error("cannot run %s: the frame loop is not built yet",
                           arguments->operands.items[0]);
}

const PsCommand ps_run_command = {
    .name = "run",
    .operands = "SCENE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "simulate a scene and write its trajectory",
    .run = run,
};
