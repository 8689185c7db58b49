package io.unwedge.audit;

import io.unwedge.diagnose.Diagnoser;
import io.unwedge.diagnose.Scope;
import io.unwedge.diagnose.rule.Rules;
import io.unwedge.fixture.PodSketch;
import io.unwedge.fixture.World;
import io.unwedge.read.signature.SignatureFiles;
import io.unwedge.snapshot.NodeName;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Audits a sketched cluster. */
public final class Audits {
    private Audits() {}

    public static AuditResult of(World world) {
        return of(world, Scope.EVERYTHING, Map.of());
    }

    public static AuditResult of(World world, Scope scope, Map<NodeName, FenceStatus> fences) {
        return new Auditor(new Diagnoser(Rules.ALL, SignatureFiles.builtIn()), world.snapshot(), scope)
                .audit(fences, Set.of(), Optional.empty(), true, hazard -> false);
    }

    /** A StatefulSet's pod, with a disk of its name. */
    public static PodSketch stateful(World world, String name, String node) {
        world.disk(name).attachedTo(node);
        return world.pod(name).ofStatefulSet(name).uses(name).runningOn(node);
    }
}
