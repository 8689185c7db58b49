package io.unwedge.plan;

import io.unwedge.diagnose.Evidence;
import io.unwedge.diagnose.Finding;
import io.unwedge.diagnose.Prose;
import io.unwedge.diagnose.StuckPod;
import io.unwedge.redact.Redactor;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.ObjectRef;
import io.unwedge.snapshot.Uid;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Why a recovery was begun and who drove it. A journal carries it for the post-mortem alone: no procedure or guard reads it.
 *
 * @param fromTheStart it was written when the journal was opened, and not added to an earlier release's
 * @param summary of the first finding; empty if there was none
 * @param waits of the plan's pods that a finding named
 * @param runs of the command line, oldest first. The controller's are in its VolumeRecovery
 * @param back the plan's pods that ran again when it ended with others unplaced; null if it did not end so
 */
public record Provenance(
        boolean fromTheStart,
        String summary,
        List<Evidence> evidence,
        List<Wait> waits,
        List<Run> runs,
        @Nullable List<Uid> back) {
    public static final Provenance UNKNOWN = new Provenance(false, "", List.of(), List.of(), List.of(), null);

    private static final int MOST_EVIDENCE = 12;
    private static final int LONGEST_TEXT = 600;
    private static final int MOST_RUNS = 20;
    private static final int RANDOM_LENGTH = 5;

    public record Wait(Uid pod, Instant since) {}

    /**
     * One run that wrote to the journal. Whoever makes it has approved the plan, at the prompt or with {@code --yes}.
     *
     * @param user as the API server knows them; null if it did not say
     * @param began this run opened the journal
     * @param statedOff the plan's nodes that it gave to {@code --node-is-off}
     */
    public record Run(String command, @Nullable String user, Instant at, boolean began, List<NodeName> statedOff) {}

    public static Provenance of(Plan plan, List<Finding> findings) {
        Set<Uid> planned = Stream.concat(plan.pods().stream(), plan.waiting().stream())
                .map(PlannedPod::uid)
                .collect(Collectors.toSet());
        List<Wait> waits = new ArrayList<>();
        for (Finding finding : findings) {
            for (StuckPod pod : finding.pods()) {
                if (pod.uid() != null && pod.since() != null && planned.remove(pod.uid())) {
                    waits.add(new Wait(pod.uid(), pod.since()));
                }
            }
        }
        return new Provenance(
                true,
                findings.isEmpty() ? "" : cut(findings.get(0).summary()),
                findings.stream()
                        .flatMap(finding -> finding.evidence().stream())
                        .distinct()
                        .limit(MOST_EVIDENCE)
                        .map(fact -> new Evidence(cut(fact.source()), cut(fact.text())))
                        .toList(),
                List.copyOf(waits),
                List.of(),
                null);
    }

    /** A credential is recognised by its name, so it goes before a cut can part the two. */
    private static String cut(String text) {
        return text.length() <= LONGEST_TEXT ? text : Prose.withoutMiddle(Redactor.redact(text), LONGEST_TEXT);
    }

    /** Of too many runs, the first and the newest stay. */
    public Provenance with(Run run) {
        List<Run> all = new ArrayList<>(runs);
        if (!all.contains(run)) {
            all.add(run);
        }
        if (all.size() > MOST_RUNS) {
            all.remove(1);
        }
        return new Provenance(fromTheStart, summary, evidence, waits, List.copyOf(all), back);
    }

    /** Nothing says which of a Deployment's new pods stands for which old one, so an old one is back only if all of them run. */
    public Provenance withPlaced(Plan plan, List<PodState> ends) {
        List<Uid> placed = Stream.concat(plan.pods().stream(), plan.waiting().stream())
                .filter(pod -> {
                    List<PodState> own = ends.stream()
                            .filter(end -> mayReplace(end.pod(), pod))
                            .toList();
                    return !own.isEmpty() && own.stream().allMatch(PodState::done);
                })
                .map(PlannedPod::uid)
                .toList();
        return new Provenance(fromTheStart, summary, evidence, waits, runs, placed);
    }

    /** A generated name is a prefix and five random characters. Other owners' pods are known only if they keep their name. */
    private static boolean mayReplace(ObjectRef pod, PlannedPod old) {
        String name = old.ref().name();
        boolean generated = old.owner() != null
                && Set.of("ReplicaSet", "ReplicationController", "Job")
                        .contains(old.owner().kind());
        return Objects.equals(pod.namespace(), old.ref().namespace())
                && pod.name().length() == name.length()
                && pod.name().regionMatches(0, name, 0, name.length() - (generated ? RANDOM_LENGTH : 0));
    }
}
