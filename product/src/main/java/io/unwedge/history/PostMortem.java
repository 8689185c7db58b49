package io.unwedge.history;

import io.unwedge.cause.Cause;
import io.unwedge.diagnose.Evidence;
import io.unwedge.plan.Journal;
import io.unwedge.snapshot.NodeName;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One recovery, as its journal and the controller's record tell it. Absent texts are empty.
 *
 * @param id the journal's, or the record's name where nothing was run
 * @param record the name of the VolumeRecovery
 * @param outcome the journal's, or else the record's phase
 * @param result how it ended, or why it has not
 * @param ended null while it is open
 * @param summary the fault, as it was diagnosed
 * @param acts who did what, oldest first
 */
public record PostMortem(
        String id,
        String record,
        Cause cause,
        String title,
        List<NodeName> nodes,
        String outcome,
        String result,
        Instant began,
        @Nullable Instant ended,
        String summary,
        List<Evidence> evidence,
        List<Act> acts,
        List<Downtime> pods,
        List<Journal.Entry> writes) {

    public enum Role {
        STARTED,
        APPROVED,
        STATED_OFF,
        RESUMED,
        UNDID
    }

    /**
     * One thing that someone did.
     *
     * @param user as the API server knew them; null for the controller, and where it was not recorded
     * @param through {@code fix}, {@code undo} or {@code controller}; null where it was not recorded
     * @param nodes those that were stated to be off
     */
    public record Act(
            Role role, @Nullable String user, @Nullable String through, Instant at, List<NodeName> nodes) {
        public static final String CONTROLLER = "controller";
    }

    /**
     * How long a pod, or what replaces it, was stuck or down.
     *
     * @param pod NAMESPACE/NAME
     * @param until when the recovery ended, which is some seconds after the pod was back; null unless it was seen to be
     */
    public record Downtime(
            String pod, @Nullable Instant from, @Nullable Instant until) {
        public Optional<Duration> length() {
            return from == null || until == null ? Optional.empty() : Optional.of(Duration.between(from, until));
        }
    }

    public Optional<Act> first(Role role) {
        return acts.stream().filter(act -> act.role() == role).findFirst();
    }
}
