package io.unwedge.read.object;

import io.unwedge.snapshot.Meta;
import io.unwedge.snapshot.Pod;
import io.unwedge.snapshot.PodVolume;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Converts a pod. */
final class PodRecords {
    private static final List<String> CONTAINER_KINDS = List.of("containers", "initContainers", "ephemeralContainers");

    private final Fields fields;
    private final Placements placements;

    PodRecords(Fields fields) {
        this.fields = fields;
        placements = new Placements(fields);
    }

    Pod pod(Meta meta, Tree spec, Tree status, @Nullable Instant statusWritten) {
        List<Pod.Container> containers =
                new ArrayList<>(status.each("initContainerStatuses", entry -> container(entry, true)));
        containers.addAll(status.each("containerStatuses", entry -> container(entry, false)));
        List<PodVolume> volumes = spec.each("volumes", this::volume);
        return new Pod(
                meta,
                fields.node(spec.text("nodeName")),
                Fields.phase(status, Pod.Phase.UNKNOWN),
                fields.word(status, "reason"),
                volumes,
                List.copyOf(containers),
                fields.conditions(status),
                fields.observed(status.get("startTime")),
                placements.of(meta, spec),
                fields.share(Duration.ofSeconds(spec.number("terminationGracePeriodSeconds", 30))),
                spec.get("securityContext").number("fsGroup"),
                switch (spec.text("restartPolicy")) {
                    case "Never" -> Pod.RestartPolicy.NEVER;
                    case "OnFailure" -> Pod.RestartPolicy.ON_FAILURE;
                    default -> Pod.RestartPolicy.ALWAYS;
                },
                readOnlyVolumes(spec, volumes),
                mounts(spec),
                spec.flag("hostNetwork"),
                spec.get("securityContext").text("fsGroupChangePolicy").equals("OnRootMismatch"),
                statusWritten);
    }

    /** The service account's volume has another name in each pod, which would keep the pods of a workload from sharing one list. */
    private List<Pod.VolumeMount> mounts(Tree spec) {
        List<Pod.VolumeMount> mounts = new ArrayList<>();
        for (String kind : CONTAINER_KINDS) {
            for (Tree container : spec.get(kind).items()) {
                for (Tree mount : container.get("volumeMounts").items()) {
                    String path = mount.text("mountPath");
                    if (!path.isEmpty() && !path.startsWith("/var/run/secrets/")) {
                        mounts.add(new Pod.VolumeMount(
                                container.text("name"),
                                mount.text("name"),
                                path,
                                mount.get("subPath")
                                        .or(mount.get("subPathExpr"))
                                        .text()));
                    }
                }
            }
        }
        return fields.share(List.copyOf(mounts));
    }

    /** A volume counts only if some container mounts it, since a spec that was cut short shows no mounts at all. */
    private List<String> readOnlyVolumes(Tree spec, List<PodVolume> volumes) {
        List<String> readOnly = new ArrayList<>();
        List<String> writable = new ArrayList<>();
        for (String kind : CONTAINER_KINDS) {
            for (Tree container : spec.get(kind).items()) {
                for (Tree mount : container.get("volumeMounts").items()) {
                    (mount.flag("readOnly") ? readOnly : writable).add(mount.text("name"));
                }
                container.get("volumeDevices").items().forEach(device -> writable.add(device.text("name")));
            }
        }
        return fields.share(volumes.stream()
                .filter(volume -> !(volume instanceof PodVolume.Config))
                .map(PodVolume::name)
                .filter(name -> readOnly.contains(name) && !writable.contains(name))
                .toList());
    }

    private Pod.Container container(Tree status, boolean init) {
        Tree running = status.get("state", "running");
        Tree terminated = status.get("state", "terminated");
        Tree previous = status.get("lastState", "terminated");
        Tree current = running.or(terminated).or(status.get("state", "waiting"));
        int restarts = status.number("restartCount", 0);
        fields.observed(previous.get("finishedAt"));
        return new Pod.Container(
                fields.word(status, "name"),
                init,
                running.exists() ? Pod.State.RUNNING : terminated.exists() ? Pod.State.TERMINATED : Pod.State.WAITING,
                fields.word(current, "reason"),
                current.text("message"),
                fields.observed(running.get("startedAt").or(terminated.get("finishedAt"))),
                restarts,
                !status.text("containerID").isEmpty()
                        || restarts > 0
                        || running.exists()
                        || ran(terminated)
                        || ran(previous),
                previous.text("message"));
    }

    private static boolean ran(Tree terminated) {
        return terminated.exists()
                && (!terminated.text("reason").equals("ContainerStatusUnknown")
                        || !terminated.text("containerID").isEmpty());
    }

    private PodVolume volume(Tree volume) {
        String name = volume.text("name");
        Tree claim = volume.get("persistentVolumeClaim");
        if (claim.exists()) {
            return new PodVolume.FromClaim(fields.share(name), claim.text("claimName"), claim.flag("readOnly"));
        } else if (volume.has("ephemeral")) {
            return new PodVolume.Ephemeral(name);
        } else if (volume.has("emptyDir") || volume.keys().size() == 1) {
            return fields.share(new PodVolume.EmptyDir(
                    name, volume.get("emptyDir").text("medium").equals("Memory")));
        } else if (volume.has("projected")
                || volume.has("configMap")
                || volume.has("secret")
                || volume.has("downwardAPI")) {
            List<PodVolume.ConfigSource> sources = new ArrayList<>();
            addConfig(volume, sources);
            volume.get("projected", "sources").items().forEach(source -> addConfig(source, sources));
            return new PodVolume.Config(name, fields.share(List.copyOf(sources)));
        }
        return fields.share(new PodVolume.Inline(
                name, VolumeSources.of(volume, fields), volume.get("hostPath").text("type")));
    }

    private static void addConfig(Tree holder, List<PodVolume.ConfigSource> sources) {
        Tree map = holder.get("configMap");
        Tree source = map.or(holder.get("secret"));
        if (source.exists()) {
            sources.add(new PodVolume.ConfigSource(
                    map.exists() ? "ConfigMap" : "Secret",
                    source.get("secretName").or(source.get("name")).text(),
                    source.flag("optional")));
        }
    }
}
