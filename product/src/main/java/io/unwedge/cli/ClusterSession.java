package io.unwedge.cli;

import io.unwedge.cluster.LiveSources;
import io.unwedge.cluster.Recorder;
import io.unwedge.cluster.client.ApiClient;
import io.unwedge.diagnose.Diagnoser;
import io.unwedge.gather.Gatherer;
import io.unwedge.host.RepairResult;
import io.unwedge.plan.Action;
import io.unwedge.reach.Asker;
import io.unwedge.reach.NodeClient;
import io.unwedge.read.signature.SignatureFiles;
import io.unwedge.recover.Actuator;
import io.unwedge.snapshot.ClusterName;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A connection to the cluster with what reads it, put together from the flags. */
record ClusterSession(
        ApiClient api,
        LiveSources sources,
        Diagnoser diagnoser,
        Gatherer gatherer,
        NodeClient reach,
        Interruption interruption)
        implements AutoCloseable {
    static ClusterSession open(ClusterOptions cluster, DiagnosisOptions options, Invocation invocation) {
        SignatureFiles.loadAhead();
        return open(cluster, options, options.diagnoser(), invocation, null, Asker.PERSON);
    }

    static ClusterSession ofController(ClusterOptions cluster, DiagnosisOptions options, Invocation invocation) {
        SignatureFiles.loadAhead();
        return open(cluster, options, options.diagnoser(), invocation, null, Asker.CONTROLLER);
    }

    /** For a command that never writes. */
    static ClusterSession toRead(
            ClusterOptions cluster, DiagnosisOptions options, Invocation invocation, @Nullable Recorder recorder) {
        SignatureFiles.loadAhead();
        return open(cluster, options, options.consultingDiagnoser(), invocation, recorder, Asker.PERSON);
    }

    private static ClusterSession open(
            ClusterOptions cluster,
            DiagnosisOptions options,
            Diagnoser diagnoser,
            Invocation invocation,
            @Nullable Recorder recorder,
            Asker asker) {
        ApiClient api = cluster.connect(invocation);
        NodeClient reach = options.reach(api, invocation, asker);
        LiveSources sources = new LiveSources(api, reach, recorder);
        return new ClusterSession(
                api,
                sources,
                diagnoser,
                new Gatherer(sources, diagnoser::diagnose, api.namespace()),
                reach,
                new Interruption(reach::close));
    }

    ClusterName name() {
        return new ClusterName(api.clusterName(), api.server());
    }

    /** Shows on a terminal how far a long read has come. */
    <T> T withProgress(Invocation invocation, Supplier<T> read) {
        return ProgressLine.during(
                read, () -> "reading the cluster: " + sources.objectsRead() + " objects", invocation);
    }

    Actuator.Result repair(Action.OnNode action) {
        RepairResult result = reach.repair(action.node(), action.repair(), false);
        Actuator.Effect effect = switch (result.outcome()) {
            case DONE, NOTHING_TO_DO -> Actuator.Effect.APPLIED;
            case REFUSED, WOULD_DO -> Actuator.Effect.DENIED;
            case UNVERIFIED -> Actuator.Effect.UNKNOWN;
        };
        String moved = result.quarantined().isEmpty()
                ? ""
                : "; files were moved to " + String.join(", ", result.quarantined());
        return new Actuator.Result(effect, result.reason() + moved);
    }

    @Override
    public void close() {
        interruption.close();
        api.close();
    }
}
