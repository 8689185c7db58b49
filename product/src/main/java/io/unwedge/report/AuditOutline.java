package io.unwedge.report;

import io.unwedge.audit.AuditResult;
import io.unwedge.audit.Forecast;
import io.unwedge.audit.Hazard;
import io.unwedge.audit.HazardId;
import io.unwedge.diagnose.Advice;
import io.unwedge.text.English;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** An audit in the order in which people read it, for the formats that are not data. */
record AuditOutline(String verdict, String basis, List<Section> sections, List<String> missing, List<String> notes) {
    /**
     * One outcome or one kind of hazard.
     *
     * @param grave data is at risk, or a pod stays down
     */
    record Section(String label, String title, boolean grave, List<Item> items) {}

    record Item(String text, List<Advice> help) {}

    static AuditOutline of(AuditResult result) {
        List<Forecast> forecasts = result.byNode();
        Map<String, List<Forecast>> zones = result.worseByZone();
        List<Section> sections = new ArrayList<>(hazards(result, true));
        sections.add(outcome(
                forecasts.stream().filter(Forecast::certain).toList(),
                Forecast.Outcome.STAYS,
                "would not run again without the node"));
        sections.add(outcome(
                forecasts.stream().filter(forecast -> !forecast.certain()).toList(),
                Forecast.Outcome.STAYS,
                "cannot be shown to move"));
        sections.add(outcome(forecasts, Forecast.Outcome.NEEDS_CONSENT, "would be freed only if a person agreed"));
        sections.addAll(hazards(result, false));
        List<Item> byZone = new ArrayList<>();
        zones.forEach((zone, worse) -> worse.forEach(forecast -> byZone.add(item(zone, forecast))));
        sections.add(new Section(
                Forecast.Outcome.STAYS.id(),
                English.count(byZone.size(), "more pod") + " would not outlive the loss of a whole zone",
                false,
                byZone));
        sections.removeIf(section -> section.items().isEmpty());
        List<String> notes = new ArrayList<>(result.notes());
        if (!result.ignored().isEmpty()) {
            notes.add("ignored: "
                    + English.list(
                            result.ignored().stream()
                                    .map(hazard -> hazard.id().id())
                                    .distinct()
                                    .toList(),
                            HazardId.values().length));
        }
        return new AuditOutline(
                verdict(result, forecasts, byZone.size()),
                "Planned as fix would, with the machines proved off, for "
                        + English.count(result.nodes().size(), "node")
                        + (result.zones().isEmpty()
                                ? ""
                                : " and " + English.count(result.zones().size(), "zone"))
                        + ", one at a time."
                        + result.cluster()
                                .map(cluster -> " " + Wording.sentence(cluster))
                                .orElse(""),
                sections,
                result.missing(),
                notes);
    }

    /** The pods that would move, which only the long forms list. */
    static Section moving(AuditResult result) {
        return outcome(result.byNode(), Forecast.Outcome.MOVES, "would run on another node");
    }

    private static String verdict(AuditResult result, List<Forecast> forecasts, int byZone) {
        long stuck = forecasts.stream().filter(forecast -> !forecast.moves()).count();
        String pods = English.count(forecasts.size(), "pod") + " with a volume";
        String node;
        if (forecasts.isEmpty()) {
            node = "No running pod with a volume was seen";
        } else if (stuck == 0) {
            node = "If their node died, " + (forecasts.size() == 1 ? "the " : "all ") + pods + " would move";
        } else {
            node = "If their node died, " + String.format(Locale.ROOT, "%,d", stuck) + " of " + pods
                    + " would not move";
        }
        return node
                + (byZone == 0
                        ? ""
                        : "; if a zone did, " + English.count(byZone, stuck == 0 ? "pod" : "more pod") + " would not")
                + "; "
                + (result.hazards().isEmpty()
                        ? "no hazard"
                        : English.count(result.hazards().size(), "hazard"))
                + (result.missing().isEmpty() ? "" : ", as far as was seen");
    }

    private static Section outcome(List<Forecast> forecasts, Forecast.Outcome outcome, String meaning) {
        List<Item> items = forecasts.stream()
                .filter(forecast -> forecast.outcome() == outcome)
                .map(forecast -> item(forecast.node(), forecast))
                .toList();
        return new Section(
                outcome.id(),
                English.count(items.size(), "pod") + " " + meaning,
                outcome == Forecast.Outcome.STAYS,
                items);
    }

    private static Item item(Object lost, Forecast forecast) {
        return new Item(
                "without " + lost + ", " + forecast.reason() + (forecast.certain() ? "" : " (not certain)"),
                forecast.help());
    }

    private static List<Section> hazards(AuditResult result, boolean endangeringData) {
        return result.hazards().stream()
                .filter(hazard -> hazard.id().endangersData() == endangeringData)
                .collect(Collectors.groupingBy(Hazard::id, TreeMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .map(kind -> new Section(
                        kind.getKey().id(),
                        English.count(kind.getValue().size(), "hazard") + (endangeringData ? " to data" : ""),
                        endangeringData,
                        kind.getValue().stream()
                                .map(hazard -> new Item(hazard.summary(), List.of(hazard.help())))
                                .toList()))
                .toList();
    }
}
