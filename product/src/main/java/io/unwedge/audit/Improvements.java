package io.unwedge.audit;

import io.unwedge.diagnose.Advice;
import io.unwedge.plan.GuardResult;
import io.unwedge.plan.Loss;
import io.unwedge.plan.PlannedPod;
import io.unwedge.plan.Risk;
import io.unwedge.schedule.Destination;
import io.unwedge.schedule.Obstacle;
import io.unwedge.snapshot.Pod;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The change that would let a pod move. */
final class Improvements {
    static final List<Advice> OTHER_STORAGE = advice(
            "put its data on storage that other nodes can reach, unless the application keeps copies of its own");
    static final List<Advice> SECOND_CONTROLLER =
            advice("keep two replicas of the driver's controller running, on different nodes");

    static final List<Advice> BESIDES_THE_DETACH = List.of(
            new Advice(
                    "allow disruptive, in the RecoveryPolicy or with fix --allow, and give audit --allow disruptive too",
                    List.of()),
            new Advice("give the node a fence provider that can see it off", List.of(), true));

    static final List<Advice> PAST_THE_POLICY = List.of(
            new Advice("change the RecoveryPolicy, or what keeps the controller off this pod or node", List.of()),
            new Advice("on the day, run fix yourself; audit --no-policy shows what that would do", List.of(), true));

    private Improvements() {}

    private static List<Advice> advice(String text) {
        return List.of(new Advice(text, List.of()));
    }

    static List<Advice> of(Destination destination) {
        if (destination instanceof Destination.NoRoom full) {
            return advice(
                    full.shortage() instanceof Obstacle.Resource
                            ? "keep room for the pods of a lost node, or raise this pod's priority; it is freed, and runs once a node is added"
                            : "add a node; the pod is freed, and runs once there is one");
        }
        return destination instanceof Destination.Nowhere nowhere ? advice(past(nowhere.obstacle())) : OTHER_STORAGE;
    }

    private static String past(Obstacle obstacle) {
        if (obstacle instanceof Obstacle.OutOfReach) {
            return "keep a second node within the volume's reach; to outlive a zone, use storage that spans zones";
        } else if (obstacle instanceof Obstacle.NotSelected) {
            return "label another node to match, or loosen the pod's node selector or affinity";
        } else if (obstacle instanceof Obstacle.Tainted tainted) {
            return "add a node without the taint " + tainted.key() + ", or let the pod tolerate it";
        } else if (obstacle instanceof Obstacle.Cordoned || obstacle instanceof Obstacle.NotReady) {
            return "bring the other nodes back into service";
        } else if (obstacle instanceof Obstacle.DriverMissing missing) {
            return "run the node plugin of " + missing.driver() + " on the other nodes";
        } else if (obstacle instanceof Obstacle.AntiAffinity repelled) {
            return "keep a spare " + repelled.topologyKey() + ", or make the anti-affinity preferred and not required";
        } else if (obstacle instanceof Obstacle.PodAffinity) {
            return "let the pods that it needs move too, or make the affinity preferred and not required";
        } else if (obstacle instanceof Obstacle.Skew) {
            return "give the constraint nodeTaintsPolicy: Honor, so that dead nodes do not count, or a larger maxSkew";
        }
        return "add a node";
    }

    static List<Advice> ofRefused(Pod pod, GuardResult.Refuse refusal) {
        if (!refusal.advice().isEmpty()) {
            return refusal.advice();
        }
        return advice(
                Inventory.belongsToItsNode(pod)
                        ? "if it need not outlive its node, leave it out of the audit with -l or -n"
                        : "remove what ties it to the node: a nodeName, a toleration of every taint, or a claim shared with a pod that stays");
    }

    /** First what would make consent needless, then how to give it. */
    static List<Advice> ofLosses(PlannedPod pod, GuardResult.@Nullable Refuse refusal) {
        List<Advice> help = new ArrayList<>();
        pod.losses().stream().map(Improvements::toAvoid).distinct().forEach(text -> help.addAll(advice(text)));
        if (refusal != null && !refusal.lacking().isEmpty()) {
            help.add(new Advice(
                    "on the day, give fix --allow " + Risk.join(refusal.lacking()), List.of(), !help.isEmpty()));
        }
        return help.isEmpty() ? advice("let the pod that it shares its volume with move without consent") : help;
    }

    private static String toAvoid(Loss loss) {
        if (loss instanceof Loss.NotRecreated) {
            return "give it a controller that would recreate it; a Job needs a retry to spare";
        } else if (loss instanceof Loss.EmptyDirContents) {
            return "give its toleration of node.kubernetes.io/unreachable a time limit, or move the emptyDir's data to a claim";
        } else if (loss instanceof Loss.HostPathContents) {
            return "move the hostPath's data to a claim, or mount it read-only";
        }
        return "use a claim that outlives the pod, or set the volume's reclaim policy to Retain";
    }
}
