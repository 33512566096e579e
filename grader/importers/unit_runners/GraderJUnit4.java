import java.util.Collections;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Runs the named classes under JUnit 4, and writes junit-report.xml. */
public class GraderJUnit4 extends RunListener {
    private final GraderReport report;
    private Throwable fault;
    private boolean isSkipped;

    GraderJUnit4(GraderReport report) {
        this.report = report;
    }

    public static void main(String[] names) throws Exception {
        GraderReport report = new GraderReport("junit-report.xml");
        JUnitCore junit = new JUnitCore();
        junit.addListener(new GraderJUnit4(report));
        junit.run(GraderReport.classesNamed(names).toArray(new Class<?>[0]));
        report.finish();
    }

    @Override
    public void testStarted(Description test) {
        fault = null;
        isSkipped = false;
    }

    @Override
    public void testFailure(Failure failure) {
        fault = fault == null ? failure.getException() : fault;
        if (failure.getDescription().getMethodName() == null) {
            failure.getException().printStackTrace();  // a class has failed, and not a test
        }
    }

    @Override
    public void testAssumptionFailure(Failure failure) {
        isSkipped = true;
    }

    @Override
    public void testFinished(Description test) {
        String points = GraderReport.pointsOf(test.getAnnotations(), Collections.emptyList());
        // A parameterised test's name may show the student's values, so only its number is kept.
        String method = String.valueOf(test.getMethodName()).replaceAll("(?s)\\[(\\d+)\\W.*]$", "[$1]");
        report.add(test.getClassName() + "." + method, points, fault, isSkipped);
    }
}
