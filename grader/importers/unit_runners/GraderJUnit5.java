import java.lang.annotation.Annotation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs the named classes on the JUnit Platform, and writes junit-report.xml. */
public class GraderJUnit5 implements TestExecutionListener {
    private static final Pattern INVOCATION = Pattern.compile(":#(\\d+)]");

    private final GraderReport report;

    GraderJUnit5(GraderReport report) {
        this.report = report;
    }

    public static void main(String[] names) throws Exception {
        GraderReport report = new GraderReport("junit-report.xml");
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
        for (Class<?> each : GraderReport.classesNamed(names)) {
            request.selectors(DiscoverySelectors.selectClass(each));
        }
        LauncherFactory.create().execute(request.build(), new GraderJUnit5(report));
        report.finish();
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        Throwable fault = result.getThrowable().orElse(null);
        if (!test.isTest()) {
            result.getThrowable().ifPresent(Throwable::printStackTrace);
            return;
        }
        StringBuilder name = new StringBuilder(test.getLegacyReportingName());
        List<Annotation> annotations = new ArrayList<>();
        TestSource source = test.getSource().orElse(null);
        if (source instanceof MethodSource) {
            MethodSource method = (MethodSource) source;
            name = new StringBuilder(method.getClassName() + "." + method.getMethodName());
            annotations.addAll(Arrays.asList(method.getJavaMethod().getAnnotations()));
            // A display name may show the student's values, so an invocation goes by its number.
            for (Matcher number = INVOCATION.matcher(test.getUniqueId()); number.find(); ) {
                name.append("[").append(number.group(1)).append("]");
            }
        }
        List<String> tags = new ArrayList<>();
        test.getTags().forEach(tag -> tags.add(tag.getName()));
        boolean isSkipped = result.getStatus() == TestExecutionResult.Status.ABORTED;
        report.add(name.toString(), GraderReport.pointsOf(annotations, tags), fault, isSkipped);
    }
}
