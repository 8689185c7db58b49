package io.unwedge.diagnose.rule;

import io.unwedge.cause.Cause;
import io.unwedge.cause.Confidence;
import io.unwedge.cause.Stage;
import io.unwedge.diagnose.Evidence;
import io.unwedge.diagnose.Facts;
import io.unwedge.diagnose.KubeletView;
import io.unwedge.diagnose.Prose;
import io.unwedge.diagnose.Rule;
import io.unwedge.diagnose.RuleMatch;
import io.unwedge.diagnose.StandingErrors;
import io.unwedge.diagnose.host.AnsweringDisk;
import io.unwedge.message.Symptom;
import io.unwedge.snapshot.Meta;
import io.unwedge.snapshot.Need;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.Pod;
import io.unwedge.snapshot.Query;
import io.unwedge.trace.Disk;
import io.unwedge.trace.Hold;
import io.unwedge.trace.Trace;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The CSI driver is not registered on the node, its socket does not answer, or its attacher is not running. */
public final class DriverUnavailableRule implements Rule {

    @Override
    public Optional<RuleMatch> onTrace(Trace trace, Facts facts) {
        if (!(trace.starting() || trace.tearingDown()) || VolumeHolders.against(trace, facts)) {
            return Optional.empty();
        }
        StandingErrors errors = StandingErrors.of(trace, facts);
        Symptom error = errors.specific().orElse(null);
        Disk disk = trace.disk();
        NodeName node = trace.pod().node();
        if (error != null) {
            return error.cause() == Cause.DRIVER_UNAVAILABLE
                    ? Optional.of(onNode(error, disk, node, trace.stage(), facts))
                    : Optional.empty();
        }
        if (disk == null || node == null || !disk.source().csi() || !trace.blocking() || trace.containersRunning()) {
            return Optional.empty();
        }
        if (unregistered(disk.csiDriver(), node, facts)) {
            return Optional.of(onNode(null, disk, node, trace.stage(), facts));
        }
        List<Evidence> down = trace.stage() == Stage.ATTACH
                ? DriverPods.of(facts).controllersDown(disk.csiDriver(), "attacher")
                : List.of();
        return down.isEmpty()
                ? Optional.empty()
                : Optional.of(RuleMatch.of(
                                Cause.DRIVER_UNAVAILABLE, Confidence.LIKELY, Stage.ATTACH, "attacher " + disk.driver())
                        .evidence(down)
                        .says((nodes, volumes) ->
                                "no attacher of " + disk.driver() + " is running to attach " + volumes));
    }

    @Override
    public Optional<RuleMatch> onHold(Hold hold, boolean awaited, Facts facts) {
        return StandingErrors.of(hold, Stage.UNPUBLISH, Stage.UNSTAGE, facts)
                .specific()
                .filter(error -> error.cause() == Cause.DRIVER_UNAVAILABLE && hold.listedInUse())
                .map(error -> onNode(error, hold.disk(), hold.node(), Stage.UNSTAGE, facts));
    }

    @Override
    public RuleMatch crossCheck(RuleMatch match, Trace trace, Facts facts) {
        Disk disk = trace.disk();
        NodeName node = trace.pod().node();
        return disk == null || node == null || trace.containersRunning()
                ? match
                : insidePlugin(match, disk, node, facts);
    }

    @Override
    public RuleMatch crossCheck(RuleMatch match, Hold hold, Facts facts) {
        return insidePlugin(match, hold.disk(), hold.node(), facts);
    }

    /** A call that hangs is the plugin's own fault if the plugin has not even taken it, or if it is to unmount storage that answers. */
    private static RuleMatch insidePlugin(RuleMatch match, Disk disk, NodeName node, Facts facts) {
        boolean unmounting = match.cause() == Cause.UNMOUNT_HUNG;
        if (disk.csiDriver().isEmpty() || !(unmounting || match.cause() == Cause.MOUNT_HUNG)) {
            return match;
        }
        return notConnected(unmounting ? KubeletView.Work.UNMOUNT : KubeletView.Work.MOUNT, disk, facts.kubelet(node))
                .or(() -> unmounting ? AnsweringDisk.on(node, disk, facts) : Optional.empty())
                .map(sign -> match.explainedBy(
                        onNode(null, disk, node, Objects.requireNonNullElse(match.stage(), Stage.UNPUBLISH), facts)
                                .with(sign, List.of())))
                .orElse(unmounting ? match.needing(Need.of(node, Need.Probe.METRICS)) : match);
    }

    /** The kubelet dials the plugin anew for each call. A frozen one never greets it, and after 20 seconds the call ends as Unavailable. */
    private static Optional<Evidence> notConnected(KubeletView.Work work, Disk disk, KubeletView kubelet) {
        return kubelet.doing(work, disk)
                .filter(call -> call.calls("pickerWrapper).pick")
                        && kubelet.failures(disk).stream()
                                .anyMatch(tally -> tally.status().equals("Unavailable")))
                .map(call -> new Evidence(
                        kubelet.node() + " goroutines",
                        "the kubelet is waiting for the driver's socket to answer, as it has in vain before"));
    }

    private static void blamePlugin(RuleMatch.Builder match, NodeName node, String driver, Facts facts) {
        if (!driver.isEmpty()) {
            DriverPods.of(facts)
                    .certainlyOn(node, driver)
                    .filter(DriverPods::restartMayMend)
                    .ifPresent(match::blamesDriverPod);
        }
    }

    static boolean unregistered(String driver, NodeName node, Facts facts) {
        return facts.snapshot()
                .csiNode(node)
                .filter(registered -> registered.meta().detail() == Meta.Detail.FULL
                        && registered.drivers().stream()
                                .noneMatch(known -> known.name().equals(driver)))
                .isPresent();
    }

    private static RuleMatch onNode(
            @Nullable Symptom error, @Nullable Disk disk, @Nullable NodeName node, Stage reached, Facts facts) {
        String driver =
                disk == null || disk.csiDriver().isEmpty() ? (error == null ? "" : error.driver()) : disk.csiDriver();
        boolean unregistered = node != null && !driver.isEmpty() && unregistered(driver, node, facts);
        Confidence confidence =
                error == null ? Confidence.LIKELY : unregistered ? Confidence.CONFIRMED : error.confidence();
        Stage stage = error == null || error.stage() == null ? reached : error.stage();
        // An attach fails in the driver's controller, unless it is for want of the node's registration.
        boolean ofTheNode = unregistered || stage != Stage.ATTACH;
        RuleMatch.Builder match = RuleMatch.of(Cause.DRIVER_UNAVAILABLE, confidence, stage, driver)
                .definite(error != null)
                .blames(ofTheNode ? node : null)
                .contrasts(disk);
        if (node != null && ofTheNode) {
            List<Pod> pods = driver.isEmpty() ? List.of() : DriverPods.of(facts).on(node, driver);
            match.needs(Query.podsOn(node))
                    .evidence(pods.stream().map(DriverPods::describe).toList());
            pods.stream()
                    .filter(pod -> !pod.ready() && pod.ref().namespace() != null)
                    .limit(1)
                    .forEach(pod -> match.advice(
                            "see why the driver's pod is down",
                            "kubectl",
                            "describe",
                            "pod",
                            pod.ref().name(),
                            "-n",
                            String.valueOf(pod.ref().namespace())));
            blamePlugin(match, node, driver, facts);
            if (pods.isEmpty()
                    && !DriverPods.of(facts).podless(driver)
                    && facts.snapshot().covers(Query.podsOn(node))) {
                match.evidence("pods on " + node, "no pod on " + node + " looks like the driver's");
            }
        }
        if (unregistered) {
            match.evidence("csinode/" + node, driver + " is not registered on " + node);
        }
        String name = driver.isEmpty() ? "the CSI driver" : "CSI driver " + driver;
        return match.evidence(Stream.ofNullable(error).map(Prose::quote).toList())
                .says((nodes, volumes) -> name + " is not available" + (ofTheNode ? " on " + nodes : ""));
    }
}
