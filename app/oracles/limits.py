"""A game that goes over its limits of output, memory or processes."""

from playtroupe.model.observation import Activity
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.model.text import last_lines
from playtroupe.oracles.oracle import Oracle, Step


class Limits(Oracle):
    def examine(self, step: Step) -> list[Symptom]:
        seen, limits = step.seen, self._launch.limits
        if seen.activity is Activity.FLOODING:
            title = f"Prints over {limits.output_mb:g} MB without waiting for input"
            return [Symptom(Kind.OUTPUT_FLOOD, title, "flood", trace=last_lines(seen.output[-1000:], 6))]
        if seen.limit == "memory":
            return [
                Symptom(Kind.RESOURCE_LIMIT, f"Uses more than {limits.memory_mb} MB of memory", seen.limit)
            ]
        if seen.limit:
            return [
                Symptom(Kind.RESOURCE_LIMIT, f"Starts more than {limits.processes} processes", seen.limit)
            ]
        return []
