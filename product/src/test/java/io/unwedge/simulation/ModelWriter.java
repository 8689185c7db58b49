package io.unwedge.simulation;

import io.unwedge.cause.Cause;
import io.unwedge.plan.Action;
import io.unwedge.plan.Journal;
import io.unwedge.plan.Quarantine;
import io.unwedge.recover.Actuator;
import io.unwedge.simulation.model.AttachmentRow;
import io.unwedge.simulation.model.Cluster;
import io.unwedge.simulation.model.Drive;
import io.unwedge.simulation.model.FenceDevice;
import io.unwedge.simulation.model.ModelTime;
import io.unwedge.simulation.model.NodeRow;
import io.unwedge.simulation.model.PodRow;
import io.unwedge.simulation.model.Row;
import io.unwedge.simulation.model.WorkloadRow;
import io.unwedge.simulation.promise.Write;
import io.unwedge.simulation.promise.WriteContext;
import io.unwedge.snapshot.ApiObject;
import io.unwedge.snapshot.KubeletPods;
import java.lang.reflect.RecordComponent;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Carries out an action on the model, with the preconditions that the real writer sends. */
final class ModelWriter implements Actuator {
    static final Result APPLIED = new Result(Effect.APPLIED, "");
    private static final Result CONFLICT = new Result(Effect.TRY_AGAIN, "conflict");

    /** The API server gives up on a request after a minute. */
    private static final long LATEST = ModelTime.MINUTE;

    private final ProductRun run;
    private final Rig rig;
    private final Cluster cluster;
    private final NodeRepairs repairs;

    ModelWriter(ProductRun run) {
        this.run = run;
        rig = run.rig;
        cluster = rig.cluster;
        repairs = new NodeRepairs(rig);
    }

    @Override
    public Result apply(Action action) {
        return leave(action).get();
    }

    /** A wave's requests all leave before the first arrives, and arrive in any order. A kill loses those that are still on their way. */
    @Override
    public List<Result> applyAll(List<Action> wave) {
        List<Supplier<Result>> requests = wave.stream().map(this::leave).toList();
        List<Integer> underWay =
                new ArrayList<>(IntStream.range(0, wave.size()).boxed().toList());
        Map<Integer, Result> results = new TreeMap<>();
        while (!underWay.isEmpty()) {
            Integer next = cluster.time.anyOf(underWay);
            underWay.remove(next);
            results.put(next, requests.get(next).get());
        }
        return List.copyOf(results.values());
    }

    private Supplier<Result> leave(Action action) {
        Journal journal =
                Objects.requireNonNull(run.ledgers.saved, "promise 5: a write is sent before any journal is stored");
        Optional<Journal.Entry> intent = journal.last(action.verb(), action.target())
                .filter(entry -> entry.at().equals(journal.updated()));
        Write write = rig.translation.write(journal, action);
        WriteContext context = run.context(action, journal);
        rig.promises.sending(
                context,
                write,
                intent.filter(entry -> entry.state() == Journal.State.INTENDED
                                && entry.text().equals(context.text()))
                        .isPresent(),
                run.ledgers.hasConfirmed(journal.plan().nodes()));
        return () -> travel(action, context, write);
    }

    private Result travel(Action action, WriteContext context, Write write) {
        run.nearWrite();
        ProductRun.Fate fate = run.takeFate();
        Result result = new Result(Effect.UNKNOWN, "no answer");
        switch (fate) {
            case ANSWERED -> result = arrive(action, context, write);
            case APPLIED -> arrive(action, context, write);
            case LATE -> cluster.after(cluster.time.between(0, LATEST), () -> arrive(action, context, write));
            case LOST -> cluster.time.note("%s: the request to %s is lost", run, context.text());
        }
        run.nearWrite();
        return result;
    }

    private Result arrive(Action action, WriteContext context, Write write) {
        Result result = admit(action, write);
        cluster.time.happened("%s: %s: %s %s", run, context.text(), result.effect(), result.text());
        if (result.equals(APPLIED)) {
            rig.verbs.add(action.verb());
            rig.writes++;
            rig.promises.applying(context, write);
            change(action);
        }
        return result;
    }

    /** The object whose resource version is the write's precondition. */
    private static @Nullable ApiObject subject(Action action) {
        for (RecordComponent component : action.getClass().getRecordComponents()) {
            if (ApiObject.class.isAssignableFrom(component.getType())) {
                try {
                    return (ApiObject) component.getAccessor().invoke(action);
                } catch (ReflectiveOperationException impossible) {
                    throw new LinkageError(component.toString(), impossible);
                }
            }
        }
        return null;
    }

    private Result admit(Action action, Write write) {
        if (!run.flags.rights().maySend(action)) {
            return new Result(Effect.DENIED, "forbidden");
        } else if (action instanceof Action.OnNode repair) {
            return run.flags.wayToNodes() ? repairs.admit(repair) : NodeRepairs.NO_ANSWER;
        } else if (action instanceof Action.PowerOff
                && cluster.fenceDevice.type == FenceDevice.Type.AGENT
                && cluster.fenceDevice.ignoring) {
            return new Result(Effect.UNKNOWN, "the agent has timed out");
        } else if (action instanceof Action.Fencing fencing) {
            return !run.hasProvider()
                    ? new Result(Effect.DENIED, "no such provider")
                    : rig.fenceAdapter.admits(fencing) ? APPLIED : CONFLICT;
        } else if (write instanceof Write.CreatePlaceholder create) {
            return cluster.api.node(create.host()) == null ? APPLIED : CONFLICT;
        } else if (write instanceof Write.RemovePod remove
                && !remove.forced()
                && remove.pod().heldByBudget()) {
            return new Result(Effect.DENIED, "Cannot evict pod as it would violate the pod's disruption budget.");
        }
        return rig.view.current(subject(action)).isPresent() ? APPLIED : CONFLICT;
    }

    private void change(Action action) {
        ApiObject subject = subject(action);
        Row row = subject == null ? null : rig.view.current(subject).orElseThrow();
        if (row instanceof NodeRow node) {
            change(node, action);
        } else if (row instanceof PodRow pod) {
            change(pod, action);
        } else if (row instanceof AttachmentRow attachment) {
            attachment.delete();
        } else if (row instanceof WorkloadRow job && action instanceof Action.CreditRetry credit) {
            job.backoffLimit = credit.limit();
            job.annotate(Action.CreditRetry.CREDITED, String.join(",", credit.creditedAfter()));
            job.save();
        } else if (action instanceof Action.CreatePlaceholder create) {
            NodeRow node = new NodeRow(cluster.api, rig.translation.host(create.node()));
            node.annotate(Quarantine.PLACEHOLDER, create.mark().recovery());
            cordon(node, create.mark());
            node.save();
        } else if (action instanceof Action.Fencing fencing) {
            rig.fenceAdapter.carryOut(fencing);
        } else if (action instanceof Action.OnNode repair) {
            repairs.carryOut(repair);
        } else {
            throw unmodelled(action);
        }
    }

    private static void mark(NodeRow node, Quarantine mark) {
        Quarantine.KEYS.forEach(key -> node.annotate(key, null));
        mark.annotations().forEach(node::annotate);
        long since = ModelTime.timeOf(mark.since().truncatedTo(ChronoUnit.SECONDS));
        node.mark = new NodeRow.CordonMark(since, mark.bootId(), mark.cause() == Cause.NODE_DOWN_HOLDING_VOLUME);
    }

    private static void cordon(NodeRow node, Quarantine mark) {
        mark(node, mark);
        if (!node.unschedulable) {
            node.setCordon(true);
            node.cordonLandedLate = node.api.time.now() - node.mark.since() > 10 * ModelTime.MINUTE;
        }
    }

    private void change(NodeRow node, Action action) {
        if (action instanceof Action.RemovePlaceholder) {
            node.delete();
            return;
        }
        if (action instanceof Action.Cordon cordon) {
            node.host.lastMarked = cluster.time.now();
            cordon(node, cordon.mark());
        } else if (action instanceof Action.RestoreCordon restore) {
            mark(node, restore.mark());
            if (restore.lift()) {
                node.setCordon(false);
            }
        } else if (action instanceof Action.Uncordon uncordon) {
            Quarantine.KEYS.forEach(key -> node.annotate(key, null));
            node.annotate(Quarantine.PLACEHOLDER, null);
            node.mark = null;
            if (uncordon.lift()) {
                node.setCordon(false);
            }
        } else if (action instanceof Action.Retaint retaint) {
            node.taints = Translation.taints(retaint.result());
        } else if (action instanceof Action.Probe probe) {
            node.osImage = probe.osImage();
        } else if (action instanceof Action.Release release) {
            List<Drive> left = new ArrayList<>(node.inUse);
            release.positions().forEach(position -> left.remove((int) position));
            node.inUse = List.copyOf(left);
        } else {
            throw unmodelled(action);
        }
        node.save();
    }

    private static void change(PodRow pod, Action action) {
        if (action instanceof Action.Evict evict) {
            pod.delete(evict.graceSeconds() * ModelTime.SECOND);
        } else if (action instanceof Action.ForceDelete) {
            pod.delete(0);
        } else if (action instanceof Action.MarkFailed) {
            pod.end(PodRow.Phase.FAILED);
        } else if (action instanceof Action.Tag tag) {
            pod.annotate(KubeletPods.PROBE, tag.value().isEmpty() ? null : tag.value());
            pod.save();
        } else {
            throw unmodelled(action);
        }
    }

    static UnsupportedOperationException unmodelled(Object write) {
        return new UnsupportedOperationException(
                "the model lacks " + write.getClass().getSimpleName());
    }
}
