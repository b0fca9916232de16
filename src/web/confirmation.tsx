import { Form, SubmitOrCancel } from './components/form.tsx';
import { type Page, type PageInput, page, type Section } from './page.ts';

interface Question {
  title: string;
  consequence: string;
  /** Where Cancel leads. */
  back: string;
}

interface Declaration<Path extends string> {
  path: Path;
  section: Section;
  button: string;
  ask(input: PageInput<Path, 'session'>): Promise<Question>;
  act(input: PageInput<Path, 'session'>): Promise<Response>;
}

/** For what cannot be undone: a link to `path` asks, and the form there acts. */
export function confirmedPages<Path extends string>({ path, section, button, ask, act }: Declaration<Path>): Page[] {
  return [
    page({
      path,
      access: 'session',
      async handle(input) {
        const { title, consequence, back } = await ask(input);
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
    page({ method: 'post', path, access: 'session', handle: act }),
  ];
}
