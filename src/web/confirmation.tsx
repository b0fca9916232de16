import { Form, SubmitOrCancel } from './components/form.tsx';
import { type PageInput, type PageRoute, pageRoute, type Section } from './page-route.ts';

interface ConfirmationText {
  title: string;
  consequence: string;
  /** Where Cancel leads. */
  back: string;
}

interface ConfirmationDefinition<Path extends string> {
  path: Path;
  section: Section;
  button: string;
  describe(input: PageInput<Path, 'session'>): Promise<ConfirmationText>;
  perform(input: PageInput<Path, 'session'>): Promise<Response>;
}

/** Routes for an action that cannot be undone: GET shows a confirmation form, and POST performs the action. */
export function confirmationRoutes<Path extends string>({
  path,
  section,
  button,
  describe,
  perform,
}: ConfirmationDefinition<Path>): PageRoute[] {
  return [
    pageRoute({
      path,
      access: 'session',
      async handle(input) {
        const { title, consequence, back } = await describe(input);
        const body = (
          <Form action={new URL(input.request.url).pathname} class="narrow stack">
            <h1>{title}</h1>
            <p class="muted">{consequence}</p>
            <SubmitOrCancel back={back} kind="danger">
              {button}
            </SubmitOrCancel>
          </Form>
        );
        return { title, section, body };
      },
    }),
    pageRoute({ method: 'post', path, access: 'session', handle: perform }),
  ];
}
