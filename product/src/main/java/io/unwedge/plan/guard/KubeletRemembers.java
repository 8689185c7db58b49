package io.unwedge.plan.guard;

import io.unwedge.plan.GuardResult;
import io.unwedge.plan.PlannedVolume;
import io.unwedge.snapshot.BootTimeSample;
import io.unwedge.snapshot.KubeletMetrics;
import io.unwedge.snapshot.Need;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.ObjectRef;
import io.unwedge.snapshot.Query;
import io.unwedge.snapshot.Snapshot;
import io.unwedge.snapshot.Volume;
import io.unwedge.snapshot.VolumeName;
import io.unwedge.trace.Disk;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * No earlier kubelet can have left a mount of the volume on the node, or a mount call that still hangs in its driver.
 *
 * <p>A kubelet that starts finds volumes only through its pods' directories, so it forgets one that was only staged. Kubernetes then
 * detaches under that mount, and the API keeps no trace of it. A later attachment to the same node therefore proves nothing.
 */
public final class KubeletRemembers {
    /** Too short for an earlier kubelet to have started, staged a volume, lost its pod and been restarted. */
    private static final Duration STARTS_WITH_THE_MACHINE = Duration.ofMinutes(2);

    /** The API server's dates are cut to whole seconds. */
    private static final Duration ROUNDING = Duration.ofSeconds(1);

    private KubeletRemembers() {}

    /** Speaks only of the time before the volume's present attachment to the node. The caller has asked for {@link #needs}. */
    public static GuardResult check(Snapshot snapshot, NodeName node, PlannedVolume volume) {
        if (unplugs(volume)) {
            return GuardResult.proven(volume.name(), "its driver's detach ends any earlier mount of " + volume.label());
        }
        return GuardResult.all(() -> SnapshotCovers.all(snapshot, node, Need.Probe.METRICS), () -> {
            KubeletMetrics metrics = snapshot.latest(node, KubeletMetrics.class).orElseThrow();
            return created(snapshot, node, volume)
                            .filter(created -> hasRunSince(snapshot, node, created))
                            .isPresent()
                    ? GuardResult.proven(
                            metrics.taken().source(),
                            "the kubelet of " + node + " has run since before " + volume.label() + " was created")
                    : GuardResult.all(
                            () -> SnapshotCovers.tried(snapshot, List.of(new Need.BootTime(node))),
                            () -> firstSinceBoot(snapshot, node, volume, metrics));
        });
    }

    /** The PersistentVolume, whose age is part of the proof. No pod on the node need lead to it any more. */
    static List<Need> needs(PlannedVolume volume) {
        return List.of(Need.of(Query.one(ObjectRef.of(new VolumeName(volume.name())))));
    }

    static boolean unplugs(PlannedVolume volume) {
        return Disk.unplugsOnDetach(volume.id().driver(), volume.id().handle());
    }

    /**
     * A time before which the node cannot have mounted the volume. A provisioned disk is as old as its PersistentVolume. One that a person
     * wrote may stand for an old disk, as when a retained one is bound again, so there the Node must be as young too. Empty for an inline
     * volume, whose name may be any PersistentVolume's.
     */
    static Optional<Instant> created(Snapshot snapshot, NodeName node, PlannedVolume volume) {
        return snapshot.volume(new VolumeName(volume.name()))
                .filter(found -> Disk.of(found).isNamed(volume.uniqueName()))
                .flatMap(found -> Optional.ofNullable(found.created())
                        .flatMap(created -> provisioned(found)
                                ? Optional.of(created)
                                : snapshot.node(node)
                                        .map(holder -> holder.created())
                                        .map(registered -> registered.isBefore(created) ? registered : created)));
    }

    /** Provisioners name a volume after its claim's UID, which no claim that is bound to it later has. */
    private static boolean provisioned(Volume volume) {
        return volume.claimUid() != null
                && volume.name().value().endsWith(volume.claimUid().toString());
    }

    /** Whether the kubelet's metrics show that it started by that time of the API server's clock. */
    static boolean hasRunSince(Snapshot snapshot, NodeName node, Instant time) {
        return snapshot.latest(node, KubeletMetrics.class)
                .map(KubeletMetrics::processStarted)
                .filter(started ->
                        !NodeAlive.onServerClock(snapshot, node, started).isAfter(time.plus(ROUNDING)))
                .isPresent();
    }

    private static GuardResult firstSinceBoot(
            Snapshot snapshot, NodeName node, PlannedVolume volume, KubeletMetrics metrics) {
        Instant started = metrics.processStarted();
        return snapshot.latest(node, BootTimeSample.class)
                .filter(booted ->
                        started != null && !started.isAfter(booted.at().plus(STARTS_WITH_THE_MACHINE)))
                .<GuardResult>map(booted -> GuardResult.proven(
                        booted.taken().source(), "the kubelet of " + node + " has run since its machine booted"))
                .orElse(GuardResult.refuse("the kubelet of " + node + " may have restarted since " + volume.label()
                        + " was last used there, and a restarted kubelet can forget a mount"));
    }
}
