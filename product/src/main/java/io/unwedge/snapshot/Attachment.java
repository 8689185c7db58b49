package io.unwedge.snapshot;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A VolumeAttachment.
 *
 * @param inline the source of a migrated inline volume, which has no PersistentVolume
 * @param statusChanged when the attacher last wrote the status, from the managed fields
 */
public record Attachment(
        Meta meta,
        String attacher,
        NodeName node,
        @Nullable VolumeName volume,
        @Nullable VolumeSource inline,
        boolean attached,
        @Nullable Failure attachError,
        @Nullable Failure detachError,
        @Nullable Instant statusChanged)
        implements ApiObject {
    public record Failure(String message, @Nullable Instant at) {
        /**
         * The driver said nothing in time. One that is still at work on an earlier call answers Aborted. Longhorn answers with this very
         * code when its own wait for the storage ends, but in its own words and not in gRPC's.
         */
        public boolean unanswered() {
            return message.contains("DeadlineExceeded")
                    && !message.contains("failed to attach to node")
                    && !message.contains("Failed to detach volume");
        }
    }

    /** An attacher puts its finalizer on right before it calls the driver. */
    public boolean takenUp() {
        return meta.finalizers().stream().anyMatch(name -> name.startsWith("external-attacher/"));
    }

    /** It waits for an attach or a detach. */
    public boolean pending() {
        return !attached || deleting();
    }
}
