package io.unwedge.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rare schedules that the default range of seeds does not reach. A change to the model draws others, and they must then be found anew. */
class PastBreachesTest {
    @ParameterizedTest(name = "{1}")
    @CsvSource(delimiter = '|', textBlock = """
            6007502 | a suspended node is swapped with one whose Node is deleted
            6029230 | the controllers stall after the eviction of a pod whose disk a person has mounted
            6085829 | a kubelet that is marked unreachable has missed the delete of a pod on a share
            6089924 | the unmapping of an in-tree raw device keeps failing
            6113182 | a check is held up after it has read a crashing pod as Ready
            6138227 | a frozen run revokes the storage of a node after another has lifted the cordon
            7054249 | a recovery winds down after another has released a volume under its cordon
            7057767 | the wrong machine renewed its lease in the second in which it was powered off
            7163659 | a suspended node is swapped with one that is cut off
            7246293 | a node's clock is set back just before a crashing replacement starts there
            8038983 | a fail-over writes over the mark of a stalled node, which then comes back by itself
            8221642 | a recovery winds down on a read from before its own cordon
            10428365 | a replacement's node is suspended shortly before the plan
            11464825 | a pod with a finalizer is force-deleted on a deaf node before it has started
            11790908 | a deaf node is marked unreachable, and has never heard of a pod on a share
            13724195 | a node's clock jumps as a crashing replacement that has long been pending starts there
            13834546 | a crashing replacement is read as it was ten seconds before
            """)
    void thePromisesHold(long seed, String when) {
        assertThat(Campaign.trace(seed)).as(when).endsWith("the promises were kept");
    }
}
