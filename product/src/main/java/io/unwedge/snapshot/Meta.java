package io.unwedge.snapshot;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What every object has.
 *
 * @param annotations only those of Kubernetes' storage and workload machinery, and Unwedge's own
 * @param owner the controlling owner; for a claim, any owner
 */
public record Meta(
        ObjectRef ref,
        Detail detail,
        @Nullable Uid uid,
        @Nullable String resourceVersion,
        @Nullable Instant created,
        @Nullable Deletion deletion,
        List<String> finalizers,
        Map<String, String> labels,
        Map<String, String> annotations,
        @Nullable Owner owner) {

    /** How much of the object its source showed. Below {@code FULL}, an empty field is unknown and not absent. */
    public enum Detail {
        TABLE_ROW,
        DESCRIBED,
        FULL
    }

    /**
     * A pending deletion.
     *
     * @param deadline the deletionTimestamp, which lies one grace period after the request; null where a table only
     *     says Terminating
     */
    public record Deletion(@Nullable Instant deadline, Duration grace) {
        public Optional<Instant> requested() {
            return Optional.ofNullable(deadline).map(time -> time.minus(grace));
        }
    }

    /** The kind is text, since operators own pods too. */
    public record Owner(String kind, String name, @Nullable Uid uid) {
        /** It gives a replacement the name of the old pod, and so makes none while that exists. */
        public boolean keepsPodNames() {
            return kind.equals(Kind.STATEFUL_SET.apiKind()) || kind.equals("StrimziPodSet");
        }
    }

    public boolean deleting() {
        return deletion != null;
    }
}
