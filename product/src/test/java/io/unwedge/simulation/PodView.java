package io.unwedge.simulation;

import io.unwedge.simulation.model.Manifest;
import io.unwedge.simulation.model.ModelTime;
import io.unwedge.simulation.model.NodeRow;
import io.unwedge.simulation.model.PodRow;
import io.unwedge.simulation.model.WorkloadRow;
import io.unwedge.snapshot.Condition;
import io.unwedge.snapshot.Kind;
import io.unwedge.snapshot.Meta;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.Placement;
import io.unwedge.snapshot.Pod;
import io.unwedge.snapshot.PodVolume;
import io.unwedge.snapshot.Selector;
import io.unwedge.snapshot.Uid;
import io.unwedge.snapshot.VolumeSource;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A stored pod, as the product reads it. */
final class PodView {
    private PodView() {}

    static Pod of(PodRow pod) {
        WorkloadRow workload = pod.workload;
        Meta.Owner owner = workload.bare()
                ? null
                : new Meta.Owner(
                        ApiView.kindOf(workload).map(Kind::apiKind).orElse("Database"),
                        workload.name,
                        new Uid(workload.uid));
        return new Pod(
                ApiView.meta(Kind.POD, pod, owner),
                pod.host == null ? null : new NodeName(pod.host.name),
                Pod.Phase.valueOf(pod.phase.name()),
                "",
                volumes(pod),
                containers(pod),
                conditions(pod),
                pod.status == PodRow.Status.NONE ? null : ModelTime.stamp(pod.bound),
                new Placement(Selector.EVERYTHING, List.of(), tolerations(pod.manifest)),
                Duration.ofMillis(PodRow.GRACE),
                null,
                workload.job() ? Pod.RestartPolicy.ON_FAILURE : Pod.RestartPolicy.ALWAYS,
                pod.manifest.hostPath == Manifest.HostPath.READ_ONLY ? List.of("host") : List.of(),
                List.of(),
                false,
                false,
                pod.status == PodRow.Status.NONE ? null : ModelTime.stamp(pod.statusChanged));
    }

    static String volumeName(PodRow.VolumeMount mount) {
        return "volume" + mount.pod().mounts.indexOf(mount);
    }

    private static List<PodVolume> volumes(PodRow pod) {
        List<PodVolume> volumes = new ArrayList<>();
        pod.mounts.forEach(mount ->
                volumes.add(new PodVolume.FromClaim(volumeName(mount), mount.drive().claim.name, mount.readOnly())));
        Manifest manifest = pod.manifest;
        if (manifest.emptyDir != Manifest.Scratch.NONE) {
            volumes.add(new PodVolume.EmptyDir(Manifest.EMPTY_DIR, manifest.emptyDir == Manifest.Scratch.MEMORY));
        }
        if (manifest.hostPath != Manifest.HostPath.NONE) {
            boolean socket = manifest.hostPath == Manifest.HostPath.SOCKET;
            volumes.add(new PodVolume.Inline(
                    "host",
                    new VolumeSource("hostPath", "", socket ? "/run/agent.sock" : Manifest.HOST_PATH, "", "", false),
                    socket ? "Socket" : "DirectoryOrCreate"));
        }
        return List.copyOf(volumes);
    }

    private static List<Placement.Toleration> tolerations(Manifest manifest) {
        if (manifest.tolerance == Manifest.Tolerance.EVERYTHING) {
            return List.of(new Placement.Toleration("", "Exists", "", "", null));
        }
        Long seconds = manifest.toleration() == ModelTime.NEVER ? null : manifest.toleration() / ModelTime.SECOND;
        return Stream.of("node.kubernetes.io/not-ready", NodeRow.UNREACHABLE)
                .map(key -> new Placement.Toleration(key, "Exists", "", "NoExecute", seconds))
                .toList();
    }

    private static List<Pod.Container> containers(PodRow pod) {
        if (pod.status == PodRow.Status.NONE) {
            return List.of();
        }
        boolean init = pod.manifest.initContainer;
        boolean mainRan = pod.reportedRun && pod.phase != PodRow.Phase.PENDING;
        Pod.Container main = switch (pod.status) {
            case NONE, CREATING, INITIALIZING ->
                container(pod, false, Pod.State.WAITING, init ? "PodInitializing" : "ContainerCreating", mainRan);
            case UNREADY, READY -> container(pod, false, Pod.State.RUNNING, "", true);
            case CRASHED -> container(pod, false, Pod.State.WAITING, "CrashLoopBackOff", true);
            case TERMINATED -> container(pod, false, Pod.State.TERMINATED, "", mainRan);
        };
        Pod.State initState = switch (pod.status) {
            case NONE, CREATING -> Pod.State.WAITING;
            case INITIALIZING -> Pod.State.RUNNING;
            case UNREADY, READY, CRASHED, TERMINATED -> Pod.State.TERMINATED;
        };
        return init
                ? List.of(
                        container(
                                pod,
                                true,
                                initState,
                                initState == Pod.State.WAITING ? "PodInitializing" : "",
                                pod.reportedRun),
                        main)
                : List.of(main);
    }

    private static Pod.Container container(PodRow pod, boolean init, Pod.State state, String reason, boolean everRan) {
        Instant since = state == Pod.State.WAITING ? null : ModelTime.stamp(pod.statusChanged);
        return new Pod.Container(
                init ? "init" : "main", init, state, reason, "", since, everRan ? pod.restarts : 0, everRan, "");
    }

    private static List<Condition> conditions(PodRow pod) {
        if (pod.host == null) {
            return pod.unschedulable
                    ? List.of(new Condition(
                            "PodScheduled",
                            "False",
                            "Unschedulable",
                            "0/3 nodes are available",
                            ModelTime.stamp(pod.created),
                            null))
                    : List.of();
        }
        Condition scheduled = condition("PodScheduled", true, pod.bound);
        return pod.status == PodRow.Status.NONE
                ? List.of(scheduled)
                : List.of(
                        scheduled,
                        condition(
                                "PodReadyToStartContainers",
                                pod.status.running() || pod.status == PodRow.Status.CRASHED,
                                pod.statusChanged),
                        condition("Ready", pod.status == PodRow.Status.READY && !pod.markedUnready, pod.statusChanged));
    }

    private static Condition condition(String type, boolean holds, long changed) {
        return new Condition(type, holds ? "True" : "False", "", "", ModelTime.stamp(changed), null);
    }
}
