package io.unwedge.history;

import io.unwedge.cause.Cause;
import io.unwedge.diagnose.Evidence;
import io.unwedge.history.PostMortem.Act;
import io.unwedge.history.PostMortem.Downtime;
import io.unwedge.history.PostMortem.Role;
import io.unwedge.plan.Action;
import io.unwedge.plan.Fence;
import io.unwedge.plan.Journal;
import io.unwedge.plan.Loss;
import io.unwedge.plan.Plan;
import io.unwedge.plan.PlannedPod;
import io.unwedge.plan.Provenance;
import io.unwedge.snapshot.NodeName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Joins journals with the VolumeRecoveries that name them. The journal is believed first, since a record only mirrors it. Either may
 * be missing, and an earlier release's holds less. What was not recorded is left unknown, and never guessed.
 */
public final class PostMortems {
    private static final JsonNode NO_RECORD = JsonMapper.shared().missingNode();

    private final Map<String, Journal> journals = new TreeMap<>();
    private final Map<String, JsonNode> records = new TreeMap<>();

    public PostMortems(List<Journal> stored, Collection<JsonNode> volumeRecoveries) {
        stored.forEach(journal ->
                journals.merge(journal.id(), journal, BinaryOperator.maxBy(Comparator.comparing(Journal::updated))));
        volumeRecoveries.forEach(record -> records.put(text(record, "/metadata/name"), record));
    }

    /** Newest first. An incident for which nothing was run is no recovery, though {@link #find} gives it. */
    public List<PostMortem> all() {
        Map<String, JsonNode> byJournal = new TreeMap<>();
        journals.keySet().forEach(id -> byJournal.put(id, NO_RECORD));
        records.values().stream()
                .filter(record -> !journalOf(record).isEmpty())
                .forEach(record -> byJournal.put(journalOf(record), record));
        return byJournal.entrySet().stream()
                .map(each -> join(each.getKey(), each.getValue()))
                .sorted(Comparator.comparing(PostMortem::began).reversed())
                .toList();
    }

    /** By a journal's id or a record's name. */
    public Optional<PostMortem> find(String id) {
        JsonNode record = records.get(id);
        return record == null
                ? all().stream().filter(each -> each.id().equals(id)).findFirst()
                : Optional.of(join(journalOf(record), record));
    }

    private PostMortem join(String id, JsonNode record) {
        Journal journal = journals.get(id);
        return journal == null ? ofRecord(record) : ofJournal(journal, record);
    }

    private static PostMortem ofJournal(Journal journal, JsonNode record) {
        Plan plan = journal.plan();
        Provenance known = Objects.requireNonNullElse(journal.provenance(), Provenance.UNKNOWN);
        return new PostMortem(
                journal.id(),
                text(record, "/metadata/name"),
                plan.cause(),
                plan.title(),
                plan.nodes(),
                journal.outcomeId(),
                journal.summary(),
                plan.made(),
                journal.outcome() == Journal.Outcome.OPEN ? null : journal.updated(),
                known.summary().isEmpty() ? text(record, "/status/summary") : known.summary(),
                known.evidence().isEmpty() ? evidence(record) : known.evidence(),
                acts(plan, known, record),
                Stream.concat(plan.pods().stream(), plan.waiting().stream())
                        .map(pod -> new Downtime(
                                pod.ref().path(), downSince(pod, journal, known), backAt(pod, journal, known)))
                        .toList(),
                journal.entries());
    }

    /** The earliest of when it began to wait, when its dead node was last heard, and when the recovery removed it. */
    private static @Nullable Instant downSince(PlannedPod pod, Journal journal, Provenance known) {
        Fence fence = journal.plan().fence();
        return Stream.of(
                        known.waits().stream()
                                .filter(wait -> wait.pod().equals(pod.uid()))
                                .map(Provenance.Wait::since),
                        Stream.ofNullable(
                                fence == null || !journal.plan().pods().contains(pod) ? null : fence.lastHeartbeat()),
                        removal(pod, journal).map(Journal.Entry::at))
                .flatMap(times -> times)
                .min(Comparator.naturalOrder())
                .orElse(null);
    }

    /** A recovery is verified without the pods that it removed for good. */
    private static @Nullable Instant backAt(PlannedPod pod, Journal journal, Provenance known) {
        boolean gone = pod.losses().contains(new Loss.NotRecreated())
                && removal(pod, journal).findAny().isPresent();
        boolean ran = journal.outcome() == Journal.Outcome.VERIFIED
                || (journal.unplaced() && known.back() != null && known.back().contains(pod.uid()));
        return ran && !gone ? journal.updated() : null;
    }

    private static Stream<Journal.Entry> removal(PlannedPod pod, Journal journal) {
        return Stream.of(Action.Evict.VERB, Action.ForceDelete.VERB)
                .flatMap(verb -> journal.last(verb, pod.uid()).stream());
    }

    private static List<Act> acts(Plan plan, Provenance known, JsonNode record) {
        List<Act> acts = new ArrayList<>();
        if (known.runs().stream().noneMatch(Provenance.Run::began)) {
            // Every run of the command line signs, so a journal of this release that none began is the controller's.
            boolean controller =
                    known.fromTheStart() || record.at("/status/attempts").asInt(0) > 0;
            acts.add(new Act(Role.STARTED, null, controller ? Act.CONTROLLER : null, plan.made(), List.of()));
            approval(record)
                    .or(() -> known.fromTheStart() ? Optional.empty() : earlierApproval(record))
                    .ifPresent(acts::add);
        }
        for (Provenance.Run run : known.runs()) {
            Role role = run.command().equals("undo") && !run.began()
                    ? Role.UNDID
                    : run.began() ? Role.STARTED : Role.RESUMED;
            acts.add(new Act(role, run.user(), run.command(), run.at(), List.of()));
            if (run.began()) {
                acts.add(new Act(Role.APPROVED, run.user(), run.command(), run.at(), List.of()));
            }
            if (!run.statedOff().isEmpty()) {
                acts.add(new Act(Role.STATED_OFF, run.user(), run.command(), run.at(), run.statedOff()));
            }
        }
        Fence fence = plan.fence();
        if (fence != null
                && fence.way() == Fence.Way.STATED
                && acts.stream().noneMatch(act -> act.role() == Role.STATED_OFF)) {
            acts.add(new Act(Role.STATED_OFF, null, "fix", fence.at(), List.of(fence.node())));
        }
        acts.sort(Comparator.comparing(Act::at));
        return List.copyOf(acts);
    }

    /** A record may say that it was approved, and not by whom. */
    private static Optional<Act> approval(JsonNode record) {
        String user = text(record, "/status/approvedBy");
        return time(record, "/status/approvedAt")
                .or(() -> user.isEmpty() ? Optional.empty() : lastAttempt(record))
                .map(at -> new Act(Role.APPROVED, user.isEmpty() ? null : user, Act.CONTROLLER, at, List.of()));
    }

    /** Release 0.1.0 did not record whether a run used the approval. Since then, one that is only in the spec was not used. */
    private static Optional<Act> earlierApproval(JsonNode record) {
        return lastAttempt(record)
                .filter(at -> !text(record, "/spec/approve").isEmpty())
                .map(at -> new Act(Role.APPROVED, null, Act.CONTROLLER, at, List.of()));
    }

    private static Optional<Instant> lastAttempt(JsonNode record) {
        return record.at("/status/history")
                .valueStream()
                .flatMap(attempt -> time(attempt, "/at").stream())
                .reduce((earlier, later) -> later);
    }

    /** A record does not tell when its pods began to wait. */
    private static PostMortem ofRecord(JsonNode record) {
        String name = text(record, "/metadata/name");
        boolean ran = !journalOf(record).isEmpty();
        Instant began = lastAttempt(record)
                .or(() -> time(record, "/metadata/creationTimestamp"))
                .orElse(Instant.EPOCH);
        Instant closed = time(record, "/status/closed").orElse(null);
        String outcome =
                text(record, "/status/reason").equals("NoPlace") ? Journal.UNPLACED : text(record, "/status/outcome");
        return new PostMortem(
                ran ? journalOf(record) : name,
                name,
                Cause.ofId(text(record, "/spec/cause")).orElse(Cause.UNDETERMINED),
                ran ? text(record, "/status/plan/title") : "nothing was run",
                texts(record, "/status/nodes").map(NodeName::new).toList(),
                ran && !outcome.isEmpty()
                        ? outcome
                        : text(record, "/status/phase").toLowerCase(Locale.ROOT),
                text(record, ran ? "/status/result" : "/status/message"),
                began,
                closed,
                text(record, "/status/summary"),
                evidence(record),
                Stream.concat(
                                approval(record).stream(),
                                lastAttempt(record)
                                        .map(at -> new Act(Role.STARTED, null, Act.CONTROLLER, at, List.of()))
                                        .stream())
                        .toList(),
                texts(record, ran ? "/status/plan/pods" : "/status/pods")
                        .map(pod ->
                                new Downtime(pod, null, outcome.equals(Journal.Outcome.VERIFIED.id()) ? closed : null))
                        .toList(),
                record.at("/status/writes")
                        .valueStream()
                        .map(write -> write(write, began))
                        .toList());
    }

    private static Journal.Entry write(JsonNode write, Instant began) {
        return new Journal.Entry(
                "",
                "",
                text(write, "/text"),
                texts(write, "/proof").map(proof -> new Evidence("", proof)).toList(),
                Stream.of(Journal.State.values())
                        .filter(state -> state.id().equals(text(write, "/state")))
                        .findFirst()
                        .orElse(Journal.State.INTENDED),
                text(write, "/result"),
                time(write, "/at").orElse(began));
    }

    private static List<Evidence> evidence(JsonNode record) {
        return record.at("/status/evidence")
                .valueStream()
                .map(fact -> new Evidence(text(fact, "/source"), text(fact, "/text")))
                .toList();
    }

    private static String journalOf(JsonNode record) {
        return text(record, "/status/plan/id");
    }

    private static String text(JsonNode object, String pointer) {
        return object.at(pointer).asString("");
    }

    private static Stream<String> texts(JsonNode object, String pointer) {
        return object.at(pointer).valueStream().map(item -> item.asString(""));
    }

    /** The API server has checked the format against the schema. */
    private static Optional<Instant> time(JsonNode object, String pointer) {
        return object.at(pointer).stringValueOpt().map(Instant::parse);
    }
}
